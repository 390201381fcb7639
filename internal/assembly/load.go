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

// Load reads a cloud assembly's folder or a template's file.
func Load(path string) (*App, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		stacks, err := ReadAssembly(path)
		return New(stacks...), err
	}
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	stack, err := ReadTemplate(path, text)
	if err != nil {
		return nil, err
	}
	return New(stack), nil
}

// ReadFile is ReadText on a file.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer func() { _ = file.Close() }()
	return ReadText(path, file)
}

// ReadText returns an input as UTF-8 without a byte order mark. Its errors start with the name.
func ReadText(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, cfn.MaxBytes+1))
	if err != nil {
		return nil, fileError(name, err)
	}
	if len(data) > cfn.MaxBytes {
		return nil, fmt.Errorf("%s: is larger than %d MiB, which is the limit for one file", name, cfn.MaxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s: is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8", name)
	}
	return text, nil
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
