package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/assembly"
	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

// shortestSecret keeps values such as "2" or "spot", which any sentence may have in it, from being hidden.
const shortestSecret = 6

// commonValue matches the regions, zones and words that a report cannot do without.
var commonValue = regexp.MustCompile(`^([a-z]{2}(-[a-z]+)+-\d[a-z]?|on-demand|reserved|default|windows|[\d.]{1,8})$`)

// Hider returns what keeps secrets out of a report. It puts ${NAME} in place of the value of each NoEcho parameter, and of
// each given value that is not plainly public.
func Hider(given map[string]string, read ...*Sources) *strings.Replacer {
	names := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		isPublic := func(s *Sources) bool { return s.isInAName(given[name]) }
		if value := given[name]; len(value) >= shortestSecret && !isCommon(value) && !slices.ContainsFunc(read, isPublic) {
			names[value] = name
		}
	}
	for _, s := range read {
		if s.App != nil {
			addNoEcho(names, s.App, given)
		}
	}
	// The longest goes first, since one secret may be part of another.
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		for _, spelling := range spellings(value) {
			pairs = append(pairs, spelling, "${"+names[value]+"}")
		}
	}
	return strings.NewReplacer(pairs...)
}

func addNoEcho(names map[string]string, app *assembly.App, given map[string]string) {
	for _, stack := range app.Stacks {
		for name, parameter := range stack.Template.Parameters {
			if fmt.Sprint(parameter.NoEcho) != "true" {
				continue
			}
			resolved, _ := stack.Resolver().Ref(name) // one that cannot be resolved is in no report
			for _, value := range []any{parameter.Default, given[name], resolved} {
				_, isText := value.(string)
				for _, text := range cfn.Texts(value) {
					if text != "" && !token.InString(text) && (isText || len(text) >= shortestSecret) {
						names[text] = name
					}
				}
			}
		}
	}
}

// spellings are the forms that a value may take in a message: whole, in quotes, or cut short.
func spellings(value string) []string {
	const shortestCut = 12
	var all []string
	for _, text := range slices.Compact([]string{value, strings.Trim(strconv.Quote(value), `"`), strings.Trim(string(asJSON(value)), `"`)}) {
		all = append(all, text)
		for end := min(len(text)-1, 400); end >= shortestCut; end-- {
			all = append(all, text[:end]+"...", text[:end]+"…")
		}
	}
	return all
}

func isCommon(value string) bool {
	return commonValue.MatchString(value) || instance.Builtin().IsReal(value)
}

// isInAName reports whether a value is part of the name of a source, a cluster or an object, which reports must print.
func (s *Sources) isInAName(value string) bool {
	names := slices.Clone(s.paths)
	for _, c := range s.Clusters {
		names = append(names, c.Label)
		for _, e := range c.Set.Entries {
			names = append(names, e.Name())
		}
		for _, d := range c.Documents {
			names = append(names, d.Meta.Namespace, d.Meta.Name)
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, value) })
}
