package document

import (
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// warnIfAmbiguous warns of unquoted text that kubectl, which follows YAML 1.1, reads as something else than it seems.
// A number that is only respelled, such as 1.10 or 007, keeps its meaning and gets no warning.
func (v Value) warnIfAmbiguous() {
	text := v.node.Value
	var reading string
	switch value := v.nonText().(type) {
	case bool:
		reading = strconv.FormatBool(value)
		if strings.EqualFold(text, reading) {
			return
		}
	case float64:
		if seeming, err := strconv.ParseFloat(text, 64); err == nil && seeming == value && !strings.Contains(text, "_") {
			return
		}
		reading = strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return
	}
	v.Warnf(rule.AmbiguousScalar, "kubectl reads an unquoted %s as %s, but it is kept here as %s; put it in quotes, or write %[2]s if you mean that",
		shorten(text), reading, quote(text))
}
