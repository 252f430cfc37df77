// What the test repeats from the start-up code's package, since package main cannot be imported.

package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
)

// use has an object's declaration copied, if the test cannot import it.
func (f *testFile) use(object types.Object) {
	declaration := f.declarations[object]
	if declaration == nil {
		return
	}
	maps.Copy(f.used, f.effectsOf(object).reads)
	if group := f.groups[declaration]; group != nil && group.Tok == token.CONST {
		declaration = group // A constant's value may depend on its place.
	}
	if !f.startup.packages[object.Pkg()] || slices.Contains(f.copies, declaration) {
		return
	}
	f.copies = append(f.copies, declaration)
	for _, method := range f.methods[object] {
		f.use(f.object(method.Name))
	}
}

// helper gives the slice of a function that is copied and is given the manager, or nil.
func (f *testFile) helper(function *ast.FuncDecl) *slice {
	if function == nil || !f.startup.packages[f.object(function.Name).Pkg()] || len(f.managerParameters(function)) == 0 {
		return nil
	}
	if f.helpers[function] == nil {
		s := f.newSlice(helps, f.managerParameters(function))
		f.helpers[function] = s
		function.Body.List = splitVariables(function.Body.List)
		for _, statement := range function.Body.List {
			s.madeManager[statement], s.end = true, statement
		}
		s.adapt(function.Body.List)
		s.choose(function.Body.List)
	}
	return f.helpers[function]
}

// copiedDeclarations has what the text so far uses of the start-up code's packages.
func (f *testFile) copiedDeclarations() string {
	var text string
	done := 0
	copyRest := func() {
		for ; done < len(f.copies); done++ {
			text += f.copy(f.copies[done]) + "\n\n"
		}
	}
	copyRest()
	for _, file := range f.files {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Name.Name == "init" && function.Recv == nil &&
				f.startup.packages[f.object(function.Name).Pkg()] {
				text += f.initialiser(function)
				copyRest()
			}
		}
		// These register plugins.
		for _, spec := range file.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			if spec.Name != nil && spec.Name.Name == "_" && f.isOwn(importPath) && f.imports[importPath] == "" && f.isStartupFile(file) {
				f.imports[importPath] = "_"
			}
		}
	}
	if text == "" {
		return ""
	}
	return "// The rest is copied from the operator's start-up code.\n\n" + text
}

func (f *testFile) isStartupFile(file *ast.File) bool {
	for from := range f.startup.packages {
		for index := range from.Scope().NumChildren() {
			if from.Scope().Child(index).Contains(file.Pos()) {
				return true
			}
		}
	}
	return false
}

func (f *testFile) copy(declaration ast.Node) string {
	function, _ := declaration.(*ast.FuncDecl)
	if s := f.helper(function); s != nil {
		head := *function
		head.Body = nil
		body := s.block(function.Body.List, nil)
		if function.Type.Results.NumFields() == 1 && (!s.kept[s.end] || s.outside[s.end] != "") {
			body += "return nil\n"
		}
		return s.text(&head) + " {\n" + body + "}"
	}
	s := f.newSlice(helps, nil)
	s.substitute(declaration)
	for node := range ast.Preorder(declaration) {
		if library := f.flagLibrary(node); library != "" {
			f.flagLibraries[library] = true
		}
		// An exit would end the test binary, and the search with it.
		if exits(node) && calledName(callOf(node)) != "panic" {
			s.replaced[node] = func() string { return fmt.Sprintf("panic(%q)", "the operator exits at "+f.place(node)) }
		}
	}
	if group := f.groups[declaration]; group != nil {
		return group.Tok.String() + " " + s.text(declaration)
	}
	if function != nil && function.Recv != nil && function.Name.Name == "Reconcile" {
		return f.mark("this tests a copy of the reconciler at %s. Move that to a package of its own", f.place(function)) + s.text(function)
	}
	return s.text(declaration)
}

// initialiser is the part of an init function that the test depends on.
func (f *testFile) initialiser(function *ast.FuncDecl) string {
	s := f.newSlice(givesValue, nil)
	maps.Copy(s.needed, f.used)
	statements := splitVariables(function.Body.List)
	s.adapt(statements)
	s.choose(statements)
	if len(s.kept) == 0 {
		return ""
	}
	maps.Copy(f.flagLibraries, s.flags)
	return "func init() {\n" + s.block(statements, nil) + "}\n\n"
}
