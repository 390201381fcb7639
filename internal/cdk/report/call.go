package report

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
)

// Call is the user's file and line from which the library was called, as in "main.go:42". It is "" where unknown.
type Call string

var module, _, _ = strings.Cut(reflect.TypeFor[Call]().PkgPath(), "/internal/")

// Caller finds the innermost call from outside the library. It costs no round trip.
func Caller() Call {
	var counters [32]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters[:])])
	for {
		frame, more := frames.Next()
		if !isOurs(frame.Function) && frame.File != "" {
			return Call(fmt.Sprintf("%s:%d", nearby(frame.File), frame.Line))
		}
		if !more {
			return ""
		}
	}
}

// isOurs also covers the standard library's functions that call ours back, such as slices.DeleteFunc.
func isOurs(function string) bool {
	return strings.HasPrefix(function, module+".") || strings.HasPrefix(function, module+"/internal/") || strings.HasPrefix(function, "slices.")
}

// nearby shortens the path of a file that is below the working directory.
func nearby(file string) string {
	dir, _ := os.Getwd()
	if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return file
}

// after puts the call at the end of a message.
func (c Call) after(message string) string {
	if c == "" {
		return message
	}
	return message + " (" + string(c) + ")"
}
