package document

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
)

const (
	// MaxBytes limits the input. It also limits the text that aliases add, and the text that placeholders add.
	MaxBytes = 4 << 20
	// maxEntries bounds the parser's memory, which holds some 200 bytes for a value that takes two in the input.
	maxEntries = 200_000
	// maxAliased limits the values that aliases add.
	maxAliased  = 100_000
	maxDepth    = 64
	maxProblems = 1000

	ruleLimit field.Rule = "yaml-limit"
)

// countEntries returns an upper bound on the keys, list items and collections of a text, without parsing it.
func countEntries(text []byte) int {
	count := 0
	for i, c := range text {
		switch c {
		case ',', ':', '?', '[', '{':
			count++
		case '-':
			// YAML has line breaks beyond ASCII.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				count++
			}
		}
	}
	return count
}

// expansion measures what the aliases of a file add to it. It gives up at the limit, so a bomb costs little.
type expansion struct {
	values, bytes int
	// line is that of the last value seen outside an alias.
	line int
}

func (e *expansion) add(node *yaml.Node, depth int, aliased bool) error {
	if aliased {
		e.values++
		e.bytes += len(node.Value)
	} else {
		e.line = node.Line
	}
	switch {
	case depth > maxDepth:
		return fmt.Errorf("got nesting deeper than %d levels, or an alias inside its own anchor", maxDepth)
	case e.values > maxAliased || e.bytes > MaxBytes:
		return fmt.Errorf("aliases expand to more than %d values or %d MiB, which is the limit for one input", maxAliased, MaxBytes>>20)
	case node.Kind == yaml.AliasNode:
		return e.add(node.Alias, depth, true)
	}
	for _, child := range node.Content {
		if err := e.add(child, depth+1, aliased); err != nil {
			return err
		}
	}
	return nil
}
