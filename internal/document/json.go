package document

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// respellJSON quotes the strings of a JSON text anew, and keeps its lines. The YAML parser, which knows the lines,
// refuses JSON's \/ and surrogate pairs, and takes some characters for line breaks.
func respellJSON(text []byte) []byte {
	if !json.Valid(text) {
		return text
	}
	return jsonString.ReplaceAllFunc(text, func(quoted []byte) []byte {
		var plain string
		if json.Unmarshal(quoted, &plain) != nil || strings.ContainsRune(plain, unicode.ReplacementChar) {
			return quoted // half a pair, for the parser to refuse
		}
		return []byte(strconv.Quote(plain))
	})
}
