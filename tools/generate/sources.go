package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"path"
	"path/filepath"
	"strings"
)

// declaration is a Go type declaration, with what is needed to resolve the names in it.
type declaration struct {
	pkg  string // Its import path.
	file *ast.File
	spec *ast.TypeSpec
}

// tableName is its OpenAPI name without "io.k8s.": "api.core.v1.Pod".
func (d declaration) tableName() string {
	return strings.ReplaceAll(strings.TrimPrefix(d.pkg, "k8s.io/"), "/", ".") + "." + d.spec.Name.Name
}

// goName is its name in Go's error messages: "v1.Pod".
func (d declaration) goName() string {
	return d.file.Name.Name + "." + d.spec.Name.Name
}

// sources reads the k8s.io modules as text, which takes a second where compiling them takes minutes.
type sources struct {
	version  string
	modules  map[string]string                 // Directories, by module.
	packages map[string]map[string]declaration // By import path, then name.
}

func newSources(version string) *sources {
	return &sources{version, map[string]string{}, map[string]map[string]declaration{}}
}

func (s *sources) directory(pkg string) string {
	parts := strings.SplitN(pkg, "/", 3)
	module := path.Join(parts[:2]...)
	if s.modules[module] == "" {
		var download struct{ Dir string }
		readJSON(&download, "go", "mod", "download", "-json", module+"@"+s.version)
		s.modules[module] = download.Dir
	}
	return filepath.Join(s.modules[module], parts[2])
}

func (s *sources) parse(pkg string) map[string]declaration {
	names, err := filepath.Glob(filepath.Join(s.directory(pkg), "*.go"))
	if err != nil {
		log.Fatal(err)
	}
	found := map[string]declaration{}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(filepath.Base(name), "generated") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if spec, ok := node.(*ast.TypeSpec); ok {
				found[spec.Name.Name] = declaration{pkg, file, spec}
			}
			_, isFunction := node.(*ast.FuncDecl)
			return !isFunction
		})
	}
	return found
}

func (s *sources) find(pkg, name string) (declaration, bool) {
	if s.packages[pkg] == nil {
		s.packages[pkg] = s.parse(pkg)
	}
	found, ok := s.packages[pkg][name]
	return found, ok
}

// resolve finds the type that an expression inside `from` names. Go's own types have no declaration.
func (s *sources) resolve(from declaration, expr ast.Expr) (declaration, bool) {
	switch expr := expr.(type) {
	case *ast.Ident:
		return s.find(from.pkg, expr.Name)
	case *ast.SelectorExpr:
		for _, imported := range from.file.Imports {
			pkg := strings.Trim(imported.Path.Value, `"`)
			name := path.Base(pkg)
			if imported.Name != nil {
				name = imported.Name.Name
			}
			if name == expr.X.(*ast.Ident).Name {
				return s.find(pkg, expr.Sel.Name)
			}
		}
	}
	return declaration{}, false
}
