// Choosing, from a function's statements, those that a part of the test needs.

package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// slice is a function of the test, made of the project's statements.
type slice struct {
	*testFile
	role role
	// managers are the variables that hold the manager, and derived those that were got from it.
	managers, derived map[types.Object]bool
	// madeManager has the statements that follow the manager's making.
	madeManager map[ast.Stmt]bool

	// replaced has new text for nodes. It is called only if the node is printed.
	replaced map[ast.Node]func() string
	// outside has the statements and variables that would reach outside, with the cause.
	outside map[any]string
	// useless has the statements that the simulator has no use for.
	useless map[ast.Stmt]bool
	// closes has the statements that would make certificates, with the channel that says they are ready.
	closes map[ast.Stmt]*ast.Ident

	kept map[ast.Stmt]bool
	// result is what the function gives, and end the last statement of a helper.
	result ast.Expr
	end    ast.Stmt
	// needed has the variables whose values matter, and mentioned those that are named.
	needed, mentioned map[types.Object]bool
	// flags has the libraries that the kept statements define flags with.
	flags map[string]bool
}

type role int

const (
	// givesValue returns one expression, and panics where main exits.
	givesValue role = iota
	// setsUp is the test's Setup, which returns an error where main exits.
	setsUp
	// helps is a function that is given the manager. It keeps its signature.
	helps
)

func (f *testFile) newSlice(role role, managers []types.Object) *slice {
	s := &slice{
		testFile: f, role: role, managers: map[types.Object]bool{}, derived: map[types.Object]bool{}, madeManager: map[ast.Stmt]bool{},
		replaced: map[ast.Node]func() string{}, outside: map[any]string{}, useless: map[ast.Stmt]bool{}, closes: map[ast.Stmt]*ast.Ident{},
		kept: map[ast.Stmt]bool{}, needed: map[types.Object]bool{}, mentioned: map[types.Object]bool{}, flags: map[string]bool{},
	}
	for _, manager := range managers {
		s.managers[manager], s.derived[manager] = manager != nil, manager != nil
	}
	return s
}

// inspect visits the nodes that will be printed as they are.
func (s *slice) inspect(visit func(ast.Node), roots ...ast.Node) {
	for _, root := range roots {
		ast.Inspect(root, func(node ast.Node) bool {
			if node == nil || s.replaced[node] != nil {
				return false
			}
			visit(node)
			return true
		})
	}
}

func (s *slice) mentions(among map[types.Object]bool, roots ...ast.Node) (found bool) {
	s.inspect(func(node ast.Node) { found = found || among[s.object(node)] }, roots...)
	return found
}

// need records what some code uses.
func (s *slice) need(roots ...ast.Node) {
	s.inspect(func(node ast.Node) {
		if library := s.flagLibrary(node); library != "" {
			s.flags[library] = true
		}
		object := s.object(node)
		if object == nil {
			return
		}
		s.mentioned[object] = true
		if isError(object) || s.managers[object] {
			return
		}
		used := s.effectsOf(object)
		for variable := range used.reads {
			s.needed[variable] = true
		}
		for library := range used.flags {
			s.flags[library] = true
		}
		s.readsArguments = s.readsArguments || used.parses && !s.startup.packages[object.Pkg()]
	}, roots...)
}

// choose keeps the statements that set the manager up, and all that those or earlier needs depend on.
func (s *slice) choose(statements []ast.Stmt) {
	for count := -1; count != len(s.kept); {
		count = len(s.kept)
		s.chooseOnce(statements, false)
	}
}

// chooseOnce says whether it keeps any. `inKept` says that the statement around these is kept.
func (s *slice) chooseOnce(statements []ast.Stmt, inKept bool) (any bool) {
	for index, statement := range statements {
		if s.useless[statement] {
			continue
		}
		header, blocks := parts(statement)
		keep := s.kept[statement] || s.registers(statement) || s.writesNeeded(statement) ||
			s.steers(statements, index, inKept) || s.parsesFlags(statement) && len(s.flags) > 0
		if ready := s.closes[statement]; ready != nil {
			header, blocks, keep = []ast.Node{ready}, nil, s.needed[s.object(ready)]
		} else if s.outside[statement] != "" {
			// It is only marked, so it needs nothing.
			header, blocks = nil, nil
			keep = keep && !s.steers(statements, index, inKept) || s.holdsRegistration(statement)
		}
		for _, block := range blocks {
			keep = s.chooseOnce(block, s.kept[statement]) || keep
		}
		if keep {
			any, s.kept[statement] = true, true
			if !s.isRewrittenJump(statement) {
				s.need(header...)
			}
		}
	}
	return any
}

// registers says whether a statement, apart from those within it, may add something to the manager or its scheme.
func (s *slice) registers(statement ast.Stmt) bool {
	header, _ := parts(statement)
	return slices.ContainsFunc(header, func(node ast.Node) bool {
		if onlyLogs(node) || exits(node) {
			return false
		}
		if s.isForEffect(node) && findCall(node, func(call *ast.CallExpr) bool { return calledName(call) == "AddToScheme" }) != nil {
			return s.role != setsUp || s.madeManager[statement]
		}
		if s.role == givesValue {
			return false
		}
		if findCall(node, s.passesManager) != nil {
			return true
		}
		returned, isReturn := node.(*ast.ReturnStmt)
		if isReturn && len(returned.Results) == 1 && s.mentions(s.derived, node) {
			_, isCall := returned.Results[0].(*ast.CallExpr)
			return isCall && !callsAny(node, "Errorf", "Wrap", "Wrapf")
		}
		// A call of the project's own code may start a watch beside the manager.
		return s.isForEffect(node) && (s.mentions(s.derived, node) ||
			s.madeManager[statement] && findCall(node, func(call *ast.CallExpr) bool { return s.function(call.Fun) != nil }) != nil)
	})
}

func (s *slice) passesManager(call *ast.CallExpr) bool {
	return slices.ContainsFunc(call.Args, func(argument ast.Expr) bool { return s.managers[s.object(argument)] })
}

func (s *slice) holdsRegistration(statement ast.Stmt) bool {
	_, blocks := parts(statement)
	return s.registers(statement) || slices.ContainsFunc(slices.Concat(blocks...), s.holdsRegistration)
}

func (s *slice) writesNeeded(statement ast.Stmt) (found bool) {
	if onlyLogs(statement) || jumps(statement) {
		return false
	}
	header, _ := parts(statement)
	s.inspect(func(node ast.Node) {
		for _, variable := range s.writtenBy(node) {
			found = found || s.needed[variable]
		}
		if call, ok := node.(*ast.CallExpr); ok && s.function(call.Fun) != nil {
			for variable, isWritten := range s.effectsOf(s.object(call.Fun)).writes {
				found = found || isWritten && s.needed[variable]
			}
		}
	}, header...)
	return found
}

// steers says whether a statement is a jump, or a guard with one, that kept statements depend on.
func (s *slice) steers(statements []ast.Stmt, index int, inKept bool) bool {
	statement := statements[index]
	if jumps(statement) {
		return inKept || statement == s.end
	}
	jump := jumpOfGuard(statement)
	if jump == nil {
		return false
	}
	guard := statement.(*ast.IfStmt)
	if index > 0 && guard.Init == nil && s.kept[statements[index-1]] && s.outside[statements[index-1]] == "" {
		if checked, ok := statements[index-1].(*ast.AssignStmt); ok && slices.ContainsFunc(checked.Lhs, func(target ast.Expr) bool {
			return s.object(target) != nil && s.mentions(map[types.Object]bool{s.object(target): true}, guard.Cond)
		}) {
			return true
		}
	}
	// A feature that is off skips the rest.
	_, isBranch := jump.(*ast.BranchStmt)
	skips := isBranch || s.role != givesValue && returnsNoError(jump)
	return skips && s.errorIn(guard.Cond) == nil && slices.ContainsFunc(statements[index+1:], func(later ast.Stmt) bool { return s.kept[later] })
}

// errorIn gives the error that a condition asks about, or nil.
func (s *slice) errorIn(condition ast.Expr) ast.Expr {
	for node := range ast.Preorder(condition) {
		if name, ok := node.(*ast.Ident); ok && isError(s.object(name)) {
			return name
		}
	}
	return nil
}

func (s *slice) parsesFlags(statement ast.Stmt) bool {
	call := callOf(statement)
	return call != nil && s.flagLibrary(call.Fun) != "" && (calledName(call) == "Parse" || callsAny(call, "AddGoFlagSet"))
}

// isRewrittenJump says whether the test has a jump of its own in place of this one.
func (s *slice) isRewrittenJump(statement ast.Stmt) bool {
	_, isReturn := statement.(*ast.ReturnStmt)
	return exits(statement) || isReturn && s.role != helps && !s.registers(statement)
}

// isRead says whether kept code reads a local variable, as Go demands.
func (s *slice) isRead(variable types.Object) (found bool) {
	for statement := range s.kept {
		if s.outside[statement] != "" && s.closes[statement] == nil || s.isRewrittenJump(statement) {
			continue
		}
		header, _ := parts(statement)
		if ready := s.closes[statement]; ready != nil {
			header = []ast.Node{ready}
		}
		found = found || s.reads(variable, header...)
	}
	return found || s.result != nil && s.reads(variable, s.result)
}

func (s *slice) reads(variable types.Object, roots ...ast.Node) (found bool) {
	var assigned []ast.Expr
	s.inspect(func(node ast.Node) {
		if assignment, ok := node.(*ast.AssignStmt); ok && (assignment.Tok == token.ASSIGN || assignment.Tok == token.DEFINE) {
			assigned = append(assigned, assignment.Lhs...)
		}
		if name, ok := node.(*ast.Ident); ok && s.info.Uses[name] == variable && !slices.Contains(assigned, ast.Expr(name)) {
			found = true
		}
	}, roots...)
	return found
}
