package main

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
)

const (
	libraryModule  = "github.com/cdkkarpenter/cdkkarpenter"
	programsModule = "released"
)

//go:embed testdata/driver.go.tmpl
var driverTemplate string

//go:embed testdata/conformance.go.txt
var conformanceStandIn string

// privateImports gives the programs their own commit's copy of all that is not public API.
var privateImports = strings.NewReplacer(
	`"`+libraryModule+"/internal/", `"`+programsModule+"/internal/",
	`"`+libraryModule+"/examples/", `"`+programsModule+"/examples/",
	`"`+libraryModule+"/conformance", `"`+programsModule+"/conformance",
)

// exampleAsPackage lets all examples run in the process of the shapes, which saves linking and starting each.
var exampleAsPackage = strings.NewReplacer("\npackage main\n", "\npackage example\n", "func main()", "func Main()", "defer jsii.Close()", "_ = jsii.Close")

var shapeList = regexp.MustCompile(`(?m)^func (\w+Shapes)\(\) `)

// writePrograms makes a module of a commit's examples and shapes, with a test that synthesizes them all.
func writePrograms(source, dir string) error {
	if err := emptyFolder(dir); err != nil {
		return err
	}
	var apps struct{ Examples, ShapeLists []string }
	err := fs.WalkDir(os.DirFS(source), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isPartOfPrograms(file) {
			return err
		}
		data, err := os.ReadFile(filepath.Join(source, file))
		if err != nil {
			return err
		}
		text := privateImports.Replace(string(data))
		if matches("examples/*/*.go", file) {
			text = exampleAsPackage.Replace("\n" + text)
		}
		if matches("examples/*/main.go", file) {
			apps.Examples = append(apps.Examples, path.Base(path.Dir(file)))
		}
		if matches(shapeFiles, file) {
			for _, list := range shapeList.FindAllStringSubmatch(text, -1) {
				apps.ShapeLists = append(apps.ShapeLists, list[1])
			}
		}
		return writeFile(filepath.Join(dir, file), text)
	})
	if err != nil {
		return err
	}
	if len(apps.Examples) == 0 || len(apps.ShapeLists) == 0 {
		return errors.New("found no examples/*/main.go, or no function named …Shapes in " + shapeFiles)
	}
	var driver strings.Builder
	if err := template.Must(template.New("driver").Parse(driverTemplate)).Execute(&driver, apps); err != nil {
		return err
	}
	return errors.Join(
		writeFile(filepath.Join(dir, "conformance", "driver_test.go"), driver.String()),
		writeFile(filepath.Join(dir, "conformance", "conformance.go"), conformanceStandIn))
}

const shapeFiles = "conformance/shapes*_test.go"

func isPartOfPrograms(file string) bool {
	if strings.HasSuffix(file, "_test.go") {
		return matches(shapeFiles, file)
	}
	folder, _, _ := strings.Cut(file, "/")
	return folder == "internal" || folder == "examples"
}

func matches(pattern, file string) bool {
	matched, _ := path.Match(pattern, file) // the patterns are constants
	return matched
}

func writeFile(file, text string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), 0o644)
}

// synthesize builds the programs against the library in a folder, and leaves a cloud assembly for each app in out.
func synthesize(programs, source, library, out string) error {
	if err := requireLibrary(programs, source, library); err != nil {
		return err
	}
	// The folder gets its name last, so that an interrupted run leaves nothing that looks complete.
	partial, layer := out+".partial", filepath.Join(programs, "layer.zip")
	if err := errors.Join(os.RemoveAll(out), emptyFolder(partial), writeFile(layer, "")); err != nil {
		return err
	}
	test := exec.Command("go", "test", "-mod=mod", "-vet=off", "-count=1", "-timeout=30m", "-run=^TestSynthesizeEveryApp$", "./conformance")
	test.Dir = programs
	test.Env = append(test.Environ(),
		"GOWORK=off", "AWS_EC2_METADATA_DISABLED=true", "KUBECTL_LAYER_ZIP="+layer,
		"CDK_OUTDIR="+filepath.Join(partial, "cdk.out"), "CDK_VALIDATION=false",
		`CDK_CONTEXT_JSON={"aws:cdk:enable-path-metadata": true, "aws:cdk:disable-asset-staging": true}`)
	if err := run(test); err != nil {
		return err
	}
	return os.Rename(partial, out)
}

// requireLibrary gives the programs their commit's dependencies. As for a user, the library may raise their versions.
func requireLibrary(programs, source, library string) error {
	module, moduleErr := os.ReadFile(filepath.Join(source, "go.mod"))
	sums, sumsErr := os.ReadFile(filepath.Join(source, "go.sum"))
	librarySums, libraryErr := os.ReadFile(filepath.Join(library, "go.sum"))
	if err := errors.Join(moduleErr, sumsErr, libraryErr,
		writeFile(filepath.Join(programs, "go.mod"), string(module)),
		writeFile(filepath.Join(programs, "go.sum"), string(sums)+string(librarySums)),
	); err != nil {
		return err
	}
	edit := exec.Command("go", "mod", "edit", "-module="+programsModule,
		"-require="+libraryModule+"@v0.0.0", "-replace="+libraryModule+"="+library)
	edit.Dir = programs
	return run(edit)
}
