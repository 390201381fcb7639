package assembly

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

// ReadFile returns a file as UTF-8 without a byte order mark. Its errors start with the path.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(AsUTF8(file), cfn.MaxBytes+1))
	if err = cmp.Or(err, CheckText(text)); err != nil {
		return nil, fileError(path, err)
	}
	return text, nil
}

// AsUTF8 decodes UTF-16 that has a byte order mark, and drops the mark. Other bytes pass as they are.
func AsUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// CheckText refuses a file that is too large to be read at once, or that is no text.
func CheckText(text []byte) error {
	if len(text) > cfn.MaxBytes {
		return fmt.Errorf("is larger than %d MiB, which is the limit for one file", cfn.MaxBytes>>20)
	}
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return errors.New("is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8")
	}
	return nil
}

// fileError leaves out the system call that failed.
func fileError(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

var notInStackName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// ReadTemplate reads a template that has no cloud assembly. The stack is named after the file.
func ReadTemplate(file string, text []byte) (*Stack, error) {
	template, err := cfn.Read(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	name, _, _ := strings.Cut(filepath.Base(file), ".")
	name = cmp.Or(strings.Trim(notInStackName.ReplaceAllString(name, "-"), "-"), "Stack")
	return &Stack{Name: name, File: file, Template: template, Loose: true}, nil
}
