// Finding the code that makes the manager and sets it up.

package main

import (
	"cmp"
	"errors"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// startup is what runs from the start of main to the manager's Start, with the functions that lead
// to the manager put in line.
type startup struct {
	// call makes the manager. before and after are the statements around its own.
	call          *ast.CallExpr
	before, after []ast.Stmt
	// inlined are the statements that made the manager or called a function that is now in line.
	inlined []ast.Stmt
	// unknown are the declarations of variables whose values come from further out.
	unknown  map[ast.Stmt]bool
	managers []types.Object
	// closure is the function literal that makes the manager, as a cobra command's RunE does, or nil.
	closure *ast.FuncLit
	// packages are those that the statements come from.
	packages map[*types.Package]bool
	// others are the places that make a manager too.
	others []string
}

// site is a call, and the function that it is in.
type site struct {
	call *ast.CallExpr
	in   *ast.FuncDecl
}

func (p *program) findCalls(fits func(*ast.CallExpr) bool) (sites []site) {
	for _, file := range p.files {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil && !isTooling(p.place(function)) {
				if call := findCall(function.Body, fits); call != nil {
					sites = append(sites, site{call, function})
				}
			}
		}
	}
	return sites
}

func isTooling(place string) bool {
	return slices.ContainsFunc(strings.Split(place, "/"), func(directory string) bool {
		return slices.Contains([]string{"test", "tests", "testing", "testutil", "e2e", "hack", "examples"}, directory)
	})
}

func (p *program) findStartup() (*startup, error) {
	sites := p.findCalls(func(call *ast.CallExpr) bool {
		return len(call.Args) == 2 && (p.isManagers(call.Fun, "NewManager") || p.isManagers(call.Fun, "New"))
	})
	if len(sites) == 0 {
		return nil, errors.New("found no call of ctrl.NewManager in the module's functions. Write the test as docs/go.md shows")
	}
	// The scaffolds' places come first.
	rank := func(each site) int {
		file, _, _ := strings.Cut(p.place(each.call), ":")
		return slices.Index([]string{"cmd/operator/main.go", "cmd/manager/main.go", "main.go", "cmd/main.go"}, file)
	}
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(rank(b), rank(a)) })
	found := &startup{call: sites[0].call, unknown: map[ast.Stmt]bool{}, packages: map[*types.Package]bool{}}
	for _, other := range sites[1:] {
		found.others = append(found.others, p.place(other.call))
	}
	found.inline(p, sites[0], true)
	return found, nil
}

// inline puts the statements around a call around those that it has so far, and goes on to the caller.
func (s *startup) inline(p *program, at site, givesManager bool) {
	s.packages[p.object(at.in.Name).Pkg()] = true
	signature, body := at.in.Type, at.in.Body
	for node := range ast.Preorder(at.in.Body) {
		if literal, ok := node.(*ast.FuncLit); ok && holds(literal, at.call) {
			signature, body = literal.Type, literal.Body
		}
	}
	index := slices.IndexFunc(body.List, func(statement ast.Stmt) bool { return holds(statement, at.call) })
	s.before = append(splitVariables(body.List[:index]), s.before...)
	s.inlined = append(s.inlined, body.List[index])
	if givesManager {
		s.after = append(s.after, splitVariables(body.List[index+1:])...)
		for node := range ast.Preorder(body.List[index]) {
			if assignment, ok := node.(*ast.AssignStmt); ok && assignment.Rhs[0] == at.call {
				s.managers = append(s.managers, p.object(assignment.Lhs[0]))
			}
		}
	}

	callers := p.findCalls(func(call *ast.CallExpr) bool { return p.function(call.Fun) == at.in })
	if body != at.in.Body || len(callers) != 1 || len(s.inlined) > 3 || callers[0].call.Ellipsis.IsValid() ||
		len(callers[0].call.Args) != signature.Params.NumFields() {
		s.declareUnknown(at.in, body)
		return
	}
	s.bindParameters(at.in, callers[0].call)
	returnsManager := signature.Results.NumFields() > 0 && p.isManagers(signature.Results.List[0].Type, "Manager")
	s.inline(p, callers[0], givesManager && returnsManager)
}

func (s *startup) bindParameters(function *ast.FuncDecl, call *ast.CallExpr) {
	var bindings []ast.Stmt
	bind := func(fields *ast.FieldList, values []ast.Expr) {
		for _, field := range fields.List {
			for index, name := range field.Names {
				bindings = append(bindings, declare(&ast.ValueSpec{Names: []*ast.Ident{name}, Type: field.Type, Values: values[index : index+1]}))
			}
			values = values[max(len(field.Names), 1):]
		}
	}
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && function.Recv != nil && len(function.Recv.List[0].Names) == 1 {
		// With no type, since a method call takes the address by itself.
		bindings = append(bindings, declare(&ast.ValueSpec{Names: function.Recv.List[0].Names, Values: []ast.Expr{selector.X}}))
	}
	bind(function.Type.Params, call.Args)
	s.before = slices.Concat(bindings, declareFields(function.Type.Results), s.before)
}

// declareUnknown declares what `body` gets from the functions around it.
func (s *startup) declareUnknown(function *ast.FuncDecl, body *ast.BlockStmt) {
	given := slices.Concat(declareFields(function.Recv), declareFields(function.Type.Params))
	results := declareFields(function.Type.Results)
	for node := range ast.Preorder(function.Body) {
		if literal, ok := node.(*ast.FuncLit); ok && literal.Body == body {
			s.closure, given = literal, append(given, declareFields(literal.Type.Params)...)
		}
	}
	for _, statement := range given {
		s.unknown[statement] = true
	}
	s.before = slices.Concat(given, results, s.beforeClosure(function), s.before)
}

// beforeClosure gives the statements that run before the closure is called. Those that follow it
// in the source mostly define its flags.
func (s *startup) beforeClosure(function *ast.FuncDecl) []ast.Stmt {
	if s.closure == nil {
		return nil
	}
	// Its own statements are in line by now.
	s.closure.Body = &ast.BlockStmt{Lbrace: s.closure.Body.Lbrace, Rbrace: s.closure.Body.Rbrace}
	statements := function.Body.List
	if end := slices.IndexFunc(statements, func(statement ast.Stmt) bool {
		if statement.End() < s.closure.Pos() {
			return false
		}
		_, isAssignment := statement.(*ast.AssignStmt)
		return jumps(statement) || holds(statement, s.closure) && !isAssignment || callsAny(statement, "Execute", "ExecuteContext", "Run")
	}); end >= 0 {
		statements = statements[:end]
	}
	return splitVariables(statements)
}

// linked gives the import paths of the packages that are built into the operator's program.
func (s *startup) linked(p *program) map[string]bool {
	linked := map[string]bool{}
	var add func(importPath string)
	add = func(importPath string) {
		if !linked[importPath] && p.isOwn(importPath) {
			linked[importPath] = true
			for _, each := range p.listed[importPath].Imports {
				add(each)
			}
		}
	}
	for from := range s.packages {
		add(from.Path())
	}
	return linked
}

func declareFields(fields *ast.FieldList) (statements []ast.Stmt) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		for _, name := range field.Names {
			statements = append(statements, declare(&ast.ValueSpec{Names: []*ast.Ident{name}, Type: field.Type}))
		}
	}
	return statements
}

func holds(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// scheme gives the expression for the manager's scheme, or nil.
func (s *startup) scheme(p *program) (scheme ast.Expr) {
	options := p.baseVariable(s.call.Args[1])
	for _, root := range append(slices.Clone(s.before), &ast.ExprStmt{X: s.call}) {
		for node := range ast.Preorder(root) {
			switch node := node.(type) {
			case *ast.CompositeLit:
				for _, element := range node.Elts {
					if pair, ok := element.(*ast.KeyValueExpr); ok && p.isManagers(node.Type, "Options") && keyName(pair) == "Scheme" {
						scheme = pair.Value
					}
				}
			case *ast.AssignStmt:
				if field, ok := node.Lhs[0].(*ast.SelectorExpr); ok && options != nil && p.object(field.X) == options && field.Sel.Name == "Scheme" {
					scheme = node.Rhs[0]
				}
			}
		}
	}
	return scheme
}

func keyName(pair *ast.KeyValueExpr) string {
	if name, ok := pair.Key.(*ast.Ident); ok {
		return name.Name
	}
	return ""
}
