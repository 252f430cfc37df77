// The project's code, parsed, with each name resolved. Its dependencies are not read, so their
// types are unknown. That keeps it quick, and lets it work on code that does not compile.

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var majorVersion = regexp.MustCompile(`^v([2-9]|[1-9]\d+)$`)

// listedPackage is what `go list -json` prints.
type listedPackage struct {
	ImportPath, Name, Dir string
	GoFiles, Imports      []string
	DepOnly               bool
}

type program struct {
	module *module
	listed map[string]*listedPackage
	// packages has the project's own, and empty ones for the rest.
	packages map[string]*types.Package
	files    []*ast.File
	// filesOf has the same by import path.
	filesOf map[string][]*ast.File
	sources map[*token.File][]byte
	fset    *token.FileSet
	info    *types.Info
	// declarations has each package-level object's FuncDecl or Spec, and groups each Spec's GenDecl.
	declarations map[types.Object]ast.Node
	groups       map[ast.Node]*ast.GenDecl
	methods      map[types.Object][]*ast.FuncDecl
	// These two are filled on demand.
	bases   map[types.Object]bool
	effects map[types.Object]effects
}

func loadProgram(m *module) (*program, error) {
	output, err := m.list("-e", "-json=ImportPath,Name,Dir,GoFiles,Imports,DepOnly", "./...")
	if err != nil {
		return nil, err
	}
	p := &program{
		module: m, listed: map[string]*listedPackage{}, packages: map[string]*types.Package{}, filesOf: map[string][]*ast.File{},
		sources: map[*token.File][]byte{}, fset: token.NewFileSet(), effects: map[types.Object]effects{},
		info:         &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		declarations: map[types.Object]ast.Node{}, groups: map[ast.Node]*ast.GenDecl{}, methods: map[types.Object][]*ast.FuncDecl{},
	}
	// Each package comes after those that it imports.
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		listed := new(listedPackage)
		if err := decoder.Decode(listed); err != nil {
			return nil, err
		}
		p.listed[listed.ImportPath] = listed
		if !listed.DepOnly {
			if err := p.load(listed); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

func (p *program) load(listed *listedPackage) error {
	var files []*ast.File
	for _, name := range listed.GoFiles {
		source, err := os.ReadFile(filepath.Join(listed.Dir, name))
		if err != nil {
			return err
		}
		place, _ := filepath.Rel(p.module.Root, filepath.Join(listed.Dir, name))
		file, err := parser.ParseFile(p.fset, place, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		p.sources[p.fset.File(file.Pos())] = source
		files = append(files, file)
	}
	// Every use of a dependency is an error.
	checker := types.Config{Importer: p, FakeImportC: true, Error: func(error) {}}
	checked, _ := checker.Check(listed.ImportPath, p.fset, files, p.info)
	p.packages[listed.ImportPath] = checked
	for _, file := range files {
		p.resolveKeys(checked, file)
		p.index(checked, file)
	}
	p.files, p.filesOf[listed.ImportPath] = append(p.files, files...), files
	return nil
}

// Import implements types.Importer.
func (p *program) Import(importPath string) (*types.Package, error) {
	if p.packages[importPath] == nil {
		p.packages[importPath] = types.NewPackage(importPath, p.packageName(importPath))
		p.packages[importPath].MarkComplete()
	}
	return p.packages[importPath], nil
}

// packageName is a guess if the go command could not find the package.
func (p *program) packageName(importPath string) string {
	if listed := p.listed[importPath]; listed != nil && listed.Name != "" {
		return listed.Name
	}
	if majorVersion.MatchString(path.Base(importPath)) {
		importPath = path.Dir(importPath)
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(importPath), "go-"), ".")
	return strings.ReplaceAll(name, "-", "")
}

// resolveKeys resolves what go/types skips: the keys in a literal of an unknown type. A bare name
// there may be a field, which would be exported.
func (p *program) resolveKeys(checked *types.Package, file *ast.File) {
	for node := range ast.Preorder(file) {
		pair, ok := node.(*ast.KeyValueExpr)
		if !ok {
			continue
		}
		inspectNames(pair.Key, func(name *ast.Ident) {
			if p.object(name) != nil {
				return
			}
			_, found := checked.Scope().Innermost(name.Pos()).LookupParent(name.Name, name.Pos())
			if _, isConstant := found.(*types.Const); found != nil && (isConstant || name != pair.Key || !name.IsExported()) {
				p.info.Uses[name] = found
			}
		})
	}
}

// inspectNames leaves out the right side of each selector.
func inspectNames(root ast.Node, visit func(*ast.Ident)) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			inspectNames(node.X, visit)
			return false
		case *ast.Ident:
			visit(node)
		}
		return true
	})
}

func (p *program) index(checked *types.Package, file *ast.File) {
	for _, declaration := range file.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			p.declarations[p.object(declaration.Name)] = declaration
			if declaration.Recv != nil && len(declaration.Recv.List) == 1 {
				if name := baseName(declaration.Recv.List[0].Type); name != nil {
					receiver := checked.Scope().Lookup(name.Name)
					p.methods[receiver] = append(p.methods[receiver], declaration)
				}
			}
		case *ast.GenDecl:
			for _, spec := range declaration.Specs {
				p.groups[spec] = declaration
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					p.declarations[p.object(spec.Name)] = spec
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						p.declarations[p.object(name)] = spec
					}
				}
			}
		}
	}
	delete(p.declarations, nil)
}

// object is what a name or a selector refers to, or nil.
func (p *program) object(node ast.Node) types.Object {
	switch node := node.(type) {
	case *ast.Ident:
		return p.info.ObjectOf(node)
	case *ast.SelectorExpr:
		return p.info.ObjectOf(node.Sel)
	}
	return nil
}

// member gives the import path and the name in `pkg.Name`, or empty strings.
func (p *program) member(node ast.Node) (importPath, name string) {
	if selector, ok := node.(*ast.SelectorExpr); ok {
		if imported, ok := p.object(selector.X).(*types.PkgName); ok {
			return imported.Imported().Path(), selector.Sel.Name
		}
	}
	return "", ""
}

// isMember says whether node is one of these names of that package.
func (p *program) isMember(node ast.Node, importPath string, names ...string) bool {
	from, name := p.member(node)
	return from == importPath && slices.Contains(names, name)
}

// isManagers says whether node is that name of controller-runtime's package manager, or its alias.
func (p *program) isManagers(node ast.Node, name string) bool {
	return p.isMember(node, controllerRuntime, name) || p.isMember(node, controllerRuntime+"/pkg/manager", name)
}

func (p *program) isOwn(importPath string) bool {
	return p.listed[importPath] != nil && !p.listed[importPath].DepOnly
}

// function is the declaration of the project's function that node names, or nil.
func (p *program) function(node ast.Node) *ast.FuncDecl {
	declaration, _ := p.declarations[p.object(node)].(*ast.FuncDecl)
	if declaration == nil || declaration.Body == nil {
		return nil
	}
	return declaration
}

func (p *program) source(from, to token.Pos) string {
	file := p.fset.File(from)
	return string(p.sources[file][file.Offset(from):file.Offset(to)])
}

// excerpt is node's source on one short line.
func (p *program) excerpt(node ast.Node) string {
	text := []rune(strings.Join(strings.Fields(p.source(node.Pos(), node.End())), " "))
	if len(text) > 70 {
		return "`" + string(text[:67]) + "...`"
	}
	return "`" + string(text) + "`"
}

// place is like "cmd/main.go:52".
func (p *program) place(node ast.Node) string {
	position := p.fset.Position(node.Pos())
	return fmt.Sprint(position.Filename, ":", position.Line)
}

// baseName gives x for x.y[0], *x and the like, or nil.
func baseName(expression ast.Expr) *ast.Ident {
	for {
		switch outer := expression.(type) {
		case *ast.Ident:
			return outer
		case *ast.SelectorExpr:
			expression = outer.X
		case *ast.IndexExpr:
			expression = outer.X
		case *ast.StarExpr:
			expression = outer.X
		case *ast.ParenExpr:
			expression = outer.X
		default:
			return nil
		}
	}
}

// calledName is the last name in what a call calls, or empty.
func calledName(call *ast.CallExpr) string {
	switch function := call.Fun.(type) {
	case *ast.Ident:
		return function.Name
	case *ast.SelectorExpr:
		return function.Sel.Name
	}
	return ""
}

// findCall gives the first call within root that fits, or nil.
func findCall(root ast.Node, fits func(*ast.CallExpr) bool) *ast.CallExpr {
	for node := range ast.Preorder(root) {
		if call, ok := node.(*ast.CallExpr); ok && fits(call) {
			return call
		}
	}
	return nil
}

func callsAny(root ast.Node, names ...string) bool {
	return findCall(root, func(call *ast.CallExpr) bool { return slices.Contains(names, calledName(call)) }) != nil
}
