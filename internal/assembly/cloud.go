package assembly

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cfn"
)

const manifestFile = "manifest.json"

type cloudManifest struct {
	Version   string
	Artifacts map[string]struct {
		Type, Environment string
		Dependencies      []string
		Properties        struct{ TemplateFile, StackName, DirectoryName, File string }
	}
}

// IsAssembly reports whether a folder is a cloud assembly, such as cdk.out.
func IsAssembly(dir string) bool {
	// The CDK marks an assembly with a file of this name.
	if marker, err := os.Stat(filepath.Join(dir, "cdk.out")); err == nil && !marker.IsDir() {
		return true
	}
	var m cloudManifest
	return readJSON(filepath.Join(dir, manifestFile), &m) == nil && m.Version != "" && m.Artifacts != nil
}

func readJSON(file string, into any) error {
	text, err := ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: is not the JSON that the CDK writes; synthesize again: %w", file, err)
	}
	return nil
}

// ReadAssembly reads the stacks of a cloud assembly, with those of its stages and the nested ones. See New.
func ReadAssembly(dir string) ([]*Stack, error) {
	l := loader{read: map[string]bool{}, names: map[string]bool{}}
	if err := l.assembly(dir); err != nil {
		return nil, err
	}
	return l.stacks, nil
}

type loader struct {
	stacks []*Stack
	// read has the files so far, so that an assembly cannot hold itself.
	read  map[string]bool
	names map[string]bool
}

// enter refuses a file that was read before, or that lies outside its assembly.
func (l *loader) enter(dir, name string) (string, error) {
	file := filepath.Join(dir, name)
	if !filepath.IsLocal(name) || l.read[file] {
		return "", fmt.Errorf("%s: names %q twice, or outside the cloud assembly; synthesize again", dir, name)
	}
	l.read[file] = true
	return file, nil
}

func (l *loader) assembly(dir string) error {
	var m cloudManifest
	if err := readJSON(filepath.Join(dir, manifestFile), &m); err != nil {
		return err
	}
	ids := slices.Sorted(maps.Keys(m.Artifacts))
	assets := map[string]string{}
	for _, id := range ids {
		if artifact := m.Artifacts[id]; artifact.Type == "cdk:asset-manifest" {
			var listed struct {
				Files map[string]struct{ Source struct{ Path string } }
			}
			_ = readJSON(filepath.Join(dir, artifact.Properties.File), &listed) // only a nested stack needs it, and says so
			for hash, asset := range listed.Files {
				assets[hash] = asset.Source.Path
			}
		}
	}
	byID := map[string]*Stack{}
	for _, id := range ids {
		var err error
		switch artifact := m.Artifacts[id]; artifact.Type {
		case "aws:cloudformation:stack":
			s := &Stack{deployedAs: cmp.Or(artifact.Properties.StackName, id), stage: dir}
			if s.Name = s.deployedAs; l.names[s.Name] {
				s.Name = id
			}
			l.names[s.Name], byID[id] = true, s
			account, region, _ := strings.Cut(strings.TrimPrefix(artifact.Environment, "aws://"), "/")
			s.Account, s.Region = strings.TrimPrefix(account, "unknown-account"), strings.TrimPrefix(region, "unknown-region")
			err = l.stack(s, dir, artifact.Properties.TemplateFile, assets)
		case "cdk:cloud-assembly":
			var stage string
			if stage, err = l.enter(dir, artifact.Properties.DirectoryName); err == nil {
				err = l.assembly(stage)
			}
		}
		if err != nil {
			return err
		}
	}
	for id, s := range byID {
		for _, earlier := range m.Artifacts[id].Dependencies {
			if byID[earlier] != nil {
				s.After = append(s.After, byID[earlier])
			}
		}
	}
	return nil
}

func (l *loader) stack(s *Stack, dir, name string, assets map[string]string) error {
	s.File = filepath.Join(dir, name)
	for parent := s.Holder.Stack; parent != nil; parent = parent.Holder.Stack {
		if parent.File == s.File {
			return fmt.Errorf("%s: is a nested stack of itself", s.File)
		}
	}
	text, err := ReadFile(s.File)
	if err != nil {
		return err
	}
	if s.Template, err = cfn.Read(text); err != nil {
		return fmt.Errorf("%s: %w", s.File, err)
	}
	l.stacks, s.nested = append(l.stacks, s), map[string]*Stack{}
	for _, r := range s.Template.OfType(nestedStackType) {
		// The address of a nested template ends with the hash by which the list of assets knows it.
		address, _ := cfn.Placeholders(s.Template).Resolve(r.Properties["TemplateURL"])
		hash, _, _ := strings.Cut(path.Base(asText(address)), ".")
		file := cmp.Or(asText(r.Metadata["aws:asset:path"]), assets[hash[max(0, len(hash)-64):]])
		if file == "" {
			continue // Missing lists it
		}
		s.nested[r.ID] = &Stack{Name: s.Name + "/" + r.ID, Account: s.Account, Region: s.Region, Holder: Resource{r, s}}
		if err := l.stack(s.nested[r.ID], dir, file, assets); err != nil {
			return err
		}
	}
	return nil
}

const nestedStackType = "AWS::CloudFormation::Stack"

// Missing returns the nested stacks whose templates the app does not have.
func (a *App) Missing() []Resource {
	return slices.DeleteFunc(a.Resources(nestedStackType), func(r Resource) bool { return r.Stack.nested[r.ID] != nil })
}
