package assembly

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
)

type export struct {
	stack  *Stack
	output string
}

func (s *Stack) importValue(name string) (any, error) {
	for _, e := range s.app.exports()[name] {
		if e.stack.isIn(s.Account, s.Region) {
			return e.stack.output(e.output)
		}
	}
	return s.app.unknownCall("Fn::ImportValue", []any{name}), nil
}

func (a *App) exports() map[string][]export {
	if a.lookups.exports == nil {
		a.lookups.exports = map[string][]export{}
		for _, s := range a.Stacks {
			for _, id := range slices.Sorted(maps.Keys(s.Template.Outputs)) {
				if name, _ := s.Resolver().Resolve(s.Template.Outputs[id].Export.Name); name != nil {
					a.lookups.exports[asText(name)] = append(a.lookups.exports[asText(name)], export{s, id})
				}
			}
		}
	}
	return a.lookups.exports
}

// isIn reports whether the stack may be deployed to that account and region.
func (s *Stack) isIn(account, region string) bool {
	return mayEqual(s.Account, account) && mayEqual(s.Region, region)
}

func mayEqual(a, b string) bool { return a == b || a == "" || b == "" }

// other follows Fn::GetStackOutput, which the CDK uses for weak references and for those between accounts.
func (s *Stack) other(function string, args []any) (any, error) {
	if function == "Fn::GetStackOutput" && len(args) > 0 {
		options, _ := args[0].(map[string]any)
		name, output := asText(options["StackName"]), asText(options["OutputName"])
		account, region := s.Account, cmp.Or(asText(options["Region"]), s.Region)
		if options["RoleArn"] != nil {
			account = ""
		}
		for _, producer := range s.app.Stacks {
			if producer != s && producer.deployedAs == name && producer.isIn(account, region) {
				return producer.output(output)
			}
		}
		args = []any{name, output, region}
	}
	return s.app.unknownCall(function, args), nil
}

// crossRegionExport follows a strong reference between regions, which goes through a parameter of Systems Manager.
func (a *App) crossRegionExport(parameter string) (any, error) {
	for _, writer := range a.Resources("Custom::CrossRegionExportWriter") {
		if writer.raw("WriterProps", "exports", parameter) != nil {
			return writer.Get("WriterProps", "exports", parameter)
		}
	}
	return a.unknown("ssm:" + flatten(parameter)), nil
}

// Find returns the resource that a resolved value is the Ref or an attribute of, as in a class's instanceProfile.
// A name that a template gives to a role, an instance profile or a cluster counts too.
func (a *App) Find(value string) (Resource, bool) {
	if a.lookups.byValue == nil {
		a.lookups.byValue = map[string]Resource{}
		for _, r := range a.Resources() {
			a.lookups.byValue[string(spell(r.Stack.qualify(r.ID)))] = r
			if ref, err := r.Stack.ref(r.ID); err == nil {
				a.lookups.byValue[asText(ref)] = r
			}
		}
	}
	if name, _, isAttribute := strings.Cut(token.Unwrap(value), "."); isAttribute && token.IsWhole(value) {
		value = token.Named(name)
	}
	r, ok := a.lookups.byValue[value]
	return r, ok
}

// RefersTo returns the resources that the property at a path refers to, in any stack. It looks through exports,
// outputs and the parameters of nested stacks.
func (r Resource) RefersTo(path ...string) []Resource {
	var found []Resource
	add := func(other Resource, ok bool) {
		if ok && !slices.Contains(found, other) {
			found = append(found, other)
		}
	}
	resolver := r.Stack.Resolver()
	// noting adds the resources that a lookup came to.
	noting := func(value any, err error) (any, error) {
		text := asText(value)
		add(r.Stack.app.Find(text))
		for _, placeholder := range token.All(text) {
			for _, name := range qualifiedName.FindAllString(token.Unwrap(placeholder), -1) {
				add(r.Stack.app.Find(string(spell(name))))
			}
		}
		return value, err
	}
	watching := cfn.Resolver{
		Template: resolver.Template, Unknown: resolver.Unknown,
		Ref:         func(name string) (any, error) { return noting(resolver.Ref(name)) },
		GetAtt:      func(id, attribute string) (any, error) { return noting(resolver.GetAtt(id, attribute)) },
		ImportValue: func(name string) (any, error) { return noting(resolver.ImportValue(name)) },
		Other:       func(function string, args []any) (any, error) { return noting(resolver.Other(function, args)) },
	}
	_, _ = watching.Resolve(r.raw(path...)) // Get reports what cannot be resolved
	return found
}
