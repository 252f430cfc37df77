// Questions about single statements.

package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
)

var (
	logging  = regexp.MustCompile(`^((Info|Error|Warn|Warning|Debug|Trace|Print|Fprint|Msg)(f|S|ln|w|Context)?|SetLogger\w*|SetDefault|InitFlags|InitLogs|Flush|FlushLogs)$`)
	exiting  = regexp.MustCompile(`^(panic|(Exit|Fatal|Panic)(f|ln|w)?|FlushAndExit)$`)
	errorish = regexp.MustCompile(`^err\d*$|Err$`)
)

// isError goes by the name, since the type of what a dependency returns is unknown.
func isError(object types.Object) bool {
	_, isVariable := object.(*types.Var)
	return isVariable && errorish.MatchString(object.Name())
}

func callOf(statement ast.Node) *ast.CallExpr {
	if expression, ok := statement.(*ast.ExprStmt); ok {
		call, _ := expression.X.(*ast.CallExpr)
		return call
	}
	return nil
}

func onlyLogs(statement ast.Node) bool {
	call := callOf(statement)
	return call != nil && logging.MatchString(calledName(call))
}

func exits(statement ast.Node) bool {
	call := callOf(statement)
	return call != nil && exiting.MatchString(calledName(call))
}

// jumps says whether the next statement does not follow this one.
func jumps(statement ast.Stmt) bool {
	switch statement.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	}
	return exits(statement)
}

// jumpOfGuard gives the last statement of an `if` that ends in a jump and has no `else`, or nil.
func jumpOfGuard(statement ast.Stmt) ast.Stmt {
	guard, ok := statement.(*ast.IfStmt)
	if !ok || guard.Else != nil || len(guard.Body.List) == 0 {
		return nil
	}
	if last := guard.Body.List[len(guard.Body.List)-1]; jumps(last) {
		return last
	}
	return nil
}

// returnsNoError says whether a statement is `return`, or ends with nil.
func returnsNoError(statement ast.Stmt) bool {
	returned, ok := statement.(*ast.ReturnStmt)
	if !ok || len(returned.Results) == 0 {
		return ok
	}
	last, ok := returned.Results[len(returned.Results)-1].(*ast.Ident)
	return ok && last.Name == "nil"
}

// isForEffect says whether a statement gives no value but an error.
func (p *program) isForEffect(statement ast.Node) bool {
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		return !onlyLogs(statement) && !exits(statement)
	case *ast.GoStmt:
		return true
	case *ast.AssignStmt:
		return !slices.ContainsFunc(statement.Lhs, func(target ast.Expr) bool {
			name, ok := target.(*ast.Ident)
			return !ok || name.Name != "_" && !isError(p.object(name))
		})
	}
	return false
}

// writtenBy gives the variables that node may change, not counting what the nodes within it do.
func (p *program) writtenBy(node ast.Node) (written []types.Object) {
	add := func(targets ...ast.Expr) {
		for _, target := range targets {
			if variable := p.baseVariable(target); variable != nil {
				written = append(written, variable)
			}
		}
	}
	switch node := node.(type) {
	case *ast.AssignStmt:
		add(node.Lhs...)
	case *ast.IncDecStmt:
		add(node.X)
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			add(node.X)
		}
	case *ast.ValueSpec:
		for _, name := range node.Names {
			written = append(written, p.object(name))
		}
	case *ast.TypeSpec:
		written = append(written, p.object(node.Name))
	}
	if p.isForEffect(node) {
		// Such a call can change its receiver, and whatever else it gets by reference.
		for inner := range ast.Preorder(node) {
			if variable, ok := p.object(inner).(*types.Var); ok && !variable.IsField() {
				if basic, ok := variable.Type().Underlying().(*types.Basic); !ok || basic.Kind() == types.Invalid {
					written = append(written, variable)
				}
			}
		}
	}
	return written
}

// baseVariable gives x for x.y[0], and for pkg.x.y.
func (p *program) baseVariable(expression ast.Expr) types.Object {
	name := baseName(expression)
	if name == nil {
		return nil
	}
	if _, isPackage := p.object(name).(*types.PkgName); !isPackage {
		return p.object(name)
	}
	for node := range ast.Preorder(expression) {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.X == name {
			return p.object(selector)
		}
	}
	return nil
}

// defined gives the variables, constants and types that a simple statement declares.
func (p *program) defined(statement ast.Node) (objects []types.Object) {
	ast.Inspect(statement, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncType, *ast.FuncLit, *ast.StructType, *ast.InterfaceType:
			return false
		case *ast.Ident:
			if object := p.info.Defs[node]; object != nil && node.Name != "_" {
				objects = append(objects, object)
			}
		}
		return true
	})
	return objects
}

// parts splits a statement into the statements that it holds, and the rest: its header.
func parts(statement ast.Stmt) (header []ast.Node, blocks [][]ast.Stmt) {
	switch statement := statement.(type) {
	case *ast.BlockStmt:
		blocks = [][]ast.Stmt{statement.List}
	case *ast.IfStmt:
		header, blocks = []ast.Node{statement.Init, statement.Cond}, [][]ast.Stmt{statement.Body.List}
		if statement.Else != nil {
			blocks = append(blocks, []ast.Stmt{statement.Else})
		}
	case *ast.ForStmt:
		header, blocks = []ast.Node{statement.Init, statement.Cond, statement.Post}, [][]ast.Stmt{statement.Body.List}
	case *ast.RangeStmt:
		header, blocks = []ast.Node{statement.X}, [][]ast.Stmt{statement.Body.List}
	case *ast.SwitchStmt:
		header = []ast.Node{statement.Init, statement.Tag}
		for _, clause := range statement.Body.List {
			for _, value := range clause.(*ast.CaseClause).List {
				header = append(header, value)
			}
			blocks = append(blocks, clause.(*ast.CaseClause).Body)
		}
	default:
		header = []ast.Node{statement}
	}
	return slices.DeleteFunc(header, func(node ast.Node) bool { return node == nil }), blocks
}

// splitVariables gives each variable of a `var` a statement of its own.
func splitVariables(statements []ast.Stmt) (split []ast.Stmt) {
	for _, statement := range statements {
		declaration, ok := statement.(*ast.DeclStmt)
		if !ok || declaration.Decl.(*ast.GenDecl).Tok != token.VAR {
			split = append(split, statement)
			continue
		}
		for _, spec := range declaration.Decl.(*ast.GenDecl).Specs {
			spec := spec.(*ast.ValueSpec)
			if len(spec.Values) > 0 {
				split = append(split, declare(spec))
				continue
			}
			for _, name := range spec.Names {
				split = append(split, declare(&ast.ValueSpec{Names: []*ast.Ident{name}, Type: spec.Type}))
			}
		}
	}
	return split
}

// declare makes a statement whose parts need not be next to each other in the source.
func declare(spec *ast.ValueSpec) ast.Stmt {
	return &ast.DeclStmt{Decl: &ast.GenDecl{Tok: token.VAR, TokPos: spec.Pos(), Specs: []ast.Spec{spec}}}
}

// variableSpec gives the spec of a `var` statement that has one, or nil.
func variableSpec(statement ast.Node) *ast.ValueSpec {
	if declaration, ok := statement.(*ast.DeclStmt); ok {
		if group := declaration.Decl.(*ast.GenDecl); group.Tok == token.VAR && len(group.Specs) == 1 {
			return group.Specs[0].(*ast.ValueSpec)
		}
	}
	return nil
}
