package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// jsonAsYAML returns one JSON value, or a stream of them as jq prints it, as YAML documents. Any other text stays as it is.
// Each value keeps its lines, unless it starts on the line where the one before it ends.
func jsonAsYAML(text []byte) []byte {
	var documents []byte
	decoder := json.NewDecoder(bytes.NewReader(text))
	for start := 0; ; start = int(decoder.InputOffset()) {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return documents
		}
		isNextObject := bytes.HasPrefix(bytes.TrimSpace(text[start:]), []byte("{"))
		if start > 0 && !isNextObject || start == 0 && err != nil {
			return text
		}
		gap := len(text[start:]) - len(bytes.TrimLeft(text[start:], " \t\r\n"))
		if start > 0 {
			documents = append(documents, strings.Repeat("\n", max(1, bytes.Count(text[start:start+gap], []byte("\n"))))+"--- "...)
		} else {
			documents = append(documents, text[:gap]...)
		}
		if err != nil {
			return append(documents, text[start+gap:]...) // The YAML parser then names the line of the mistake.
		}
		documents = append(documents, respellStrings(value)...)
	}
}

// respellStrings quotes the strings of a JSON value anew. The YAML parser, which knows the lines, refuses JSON's \/ and
// surrogate pairs, and takes some characters for line breaks.
func respellStrings(text []byte) []byte {
	return jsonString.ReplaceAllFunc(text, func(quoted []byte) []byte {
		var plain string
		if json.Unmarshal(quoted, &plain) != nil || strings.ContainsRune(plain, unicode.ReplacementChar) {
			return quoted // half a pair, for the parser to refuse
		}
		return []byte(strconv.Quote(plain))
	})
}
