// The text of a slice.

package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// text is node's source, with its replacements, and with the names that things have in the test.
func (s *slice) text(root ast.Node) string {
	var out strings.Builder
	done := root.Pos()
	put := func(node ast.Node, text string) {
		out.WriteString(s.source(done, node.Pos()) + text)
		done = node.End()
	}
	ast.Inspect(root, func(node ast.Node) bool {
		if replacement := s.replaced[node]; replacement != nil {
			put(node, replacement())
			return false
		}
		switch node := node.(type) {
		case *ast.CompositeLit:
			if slices.ContainsFunc(node.Elts, s.isDroppedField) {
				put(node, s.literal(node))
				return false
			}
		case *ast.SelectorExpr:
			if importPath, name := s.member(node); importPath != "" {
				s.use(s.object(node))
				if s.startup.packages[s.packages[importPath]] {
					put(node, s.name(s.object(node)))
				} else {
					put(node, s.importedAs(importPath, node.X.(*ast.Ident).Name)+"."+name)
				}
				return false
			}
		case *ast.Ident:
			if object := s.object(node); object != nil {
				s.use(object)
				put(node, s.name(object))
			}
		}
		return true
	})
	return out.String() + s.source(done, root.End())
}

func (s *slice) isDroppedField(element ast.Expr) bool {
	_, isField := element.(*ast.KeyValueExpr)
	return isField && s.replaced[element] != nil
}

func (s *slice) literal(literal *ast.CompositeLit) string {
	var out strings.Builder
	if literal.Type != nil {
		out.WriteString(s.text(literal.Type))
	}
	out.WriteString("{\n")
	for _, element := range literal.Elts {
		out.WriteString(s.text(element))
		if !s.isDroppedField(element) {
			out.WriteString(",\n")
		}
	}
	return out.String() + "}"
}

// block prints the kept statements. `guard` is the `if` whose body they are, or nil.
func (s *slice) block(statements []ast.Stmt, guard *ast.IfStmt) string {
	var out strings.Builder
	for _, statement := range statements {
		printed := s.kept[statement] && s.outside[statement] == ""
		if s.kept[statement] {
			out.WriteString(s.statement(statement, guard))
		}
		if header, blocks := parts(statement); blocks == nil && len(header) > 0 {
			out.WriteString(s.completeDeclarations(statement, printed))
		}
	}
	return out.String()
}

// completeDeclarations declares the errors that a statement would have, and uses what it declares in vain.
func (s *slice) completeDeclarations(statement ast.Stmt, printed bool) (text string) {
	for _, object := range s.defined(statement) {
		if _, isVariable := object.(*types.Var); !isVariable || !s.mentioned[object] {
			continue
		}
		if !printed && isError(object) {
			text += "var " + s.name(object) + " error\n"
		}
		if (printed || isError(object)) && !s.isRead(object) {
			text += "_ = " + s.name(object) + "\n"
		}
	}
	return text
}

func (s *slice) statement(statement ast.Stmt, guard *ast.IfStmt) string {
	if ready := s.closes[statement]; ready != nil {
		return "close(" + s.text(ready) + ") // The simulator's webhooks need no certificates.\n"
	}
	if cause := s.outside[statement]; cause != "" {
		return s.mark("%s (%s) is left out, since it reaches outside through %s", s.excerpt(statement), s.place(statement), cause)
	}
	if s.isRewrittenJump(statement) {
		return s.jump(statement, guard)
	}
	if spec := variableSpec(statement); spec != nil {
		return s.variable(statement, spec)
	}
	switch statement := statement.(type) {
	case *ast.BlockStmt:
		return "{\n" + s.block(statement.List, nil) + "}\n"
	case *ast.IfStmt:
		text := "if " + s.optional(statement.Init, "; ") + s.text(statement.Cond) + " {\n" + s.block(statement.Body.List, statement) + "}"
		if statement.Else == nil || !s.kept[statement.Else] {
			return text + "\n"
		}
		if s.outside[statement.Else] != "" {
			return text + " else {\n" + s.statement(statement.Else, nil) + "}\n"
		}
		return text + " else " + s.statement(statement.Else, nil)
	case *ast.ForStmt:
		return fmt.Sprintf("for %s; %s; %s {\n%s}\n", s.optional(statement.Init, ""), s.optional(statement.Cond, ""),
			s.optional(statement.Post, ""), s.block(statement.Body.List, nil))
	case *ast.RangeStmt:
		return "for " + s.rangeVariables(statement) + "range " + s.text(statement.X) + " {\n" + s.block(statement.Body.List, nil) + "}\n"
	case *ast.SwitchStmt:
		return s.switchStatement(statement)
	case *ast.GoStmt:
		// It only waited for certificates.
		if function := s.function(statement.Call.Fun); s.helper(function) != nil && !callsAny(function, "Elected", "WaitForCacheSync") {
			return s.text(statement.Call) + "\n"
		}
	case *ast.ReturnStmt:
		if s.role == setsUp {
			return "if err := " + s.text(statement.Results[0]) + "; err != nil {\nreturn err\n}\n"
		}
	}
	return s.text(statement) + "\n"
}

func (s *slice) optional(node ast.Node, after string) string {
	if node == nil {
		return ""
	}
	return s.text(node) + after
}

func (s *slice) list(nodes []ast.Expr) string {
	var texts []string
	for _, node := range nodes {
		texts = append(texts, s.text(node))
	}
	return strings.Join(texts, ", ")
}

func (s *slice) variable(statement ast.Stmt, spec *ast.ValueSpec) string {
	var names []ast.Expr
	for _, name := range spec.Names {
		names = append(names, name)
	}
	text := "var " + s.list(names) + " " + s.optional(spec.Type, "")
	switch pointer, isPointer := spec.Type.(*ast.StarExpr); {
	case len(spec.Values) > 0:
		text += " = " + s.list(spec.Values)
	case !s.startup.unknown[statement]:
	case s.isMember(spec.Type, "context", "Context"):
		return text + " = " + s.imported("context") + ".Background()\n"
	case isPointer:
		text += " = new(" + s.text(pointer.X) + ")"
	}
	if s.startup.unknown[statement] {
		text = s.mark("give %s (%s) the value that it has in production", spec.Names[0].Name, s.place(spec)) + text
	}
	return text + "\n"
}

func (s *slice) rangeVariables(loop *ast.RangeStmt) string {
	var names []string
	for _, variable := range []ast.Expr{loop.Key, loop.Value} {
		if variable != nil && (loop.Tok != token.DEFINE || s.isRead(s.object(variable))) {
			names = append(names, s.text(variable))
		} else {
			names = append(names, "_")
		}
	}
	if text := strings.TrimSuffix(strings.Join(names, ", "), ", _"); text != "_" {
		return text + " " + loop.Tok.String() + " "
	}
	return ""
}

func (s *slice) switchStatement(statement *ast.SwitchStmt) string {
	text := "switch " + s.optional(statement.Init, "; ") + s.optional(statement.Tag, "") + " {\n"
	for _, clause := range statement.Body.List {
		clause := clause.(*ast.CaseClause)
		if clause.List == nil {
			text += "default:\n"
		} else {
			text += "case " + s.list(clause.List) + ":\n"
		}
		text += s.block(clause.Body, nil)
	}
	return text + "}\n"
}

// jump takes the place of an exit, or of a return from a function that is now in line.
func (s *slice) jump(statement ast.Stmt, guard *ast.IfStmt) string {
	var failure string
	switch {
	case guard != nil && s.errorIn(guard.Cond) != nil:
		failure = s.text(s.errorIn(guard.Cond))
	case returnsNoError(statement) && s.role == setsUp:
		return "return nil\n"
	case returnsNoError(statement):
		return ""
	default:
		message := "the operator exits at " + s.place(statement)
		if guard != nil {
			message += ", since " + strings.Trim(s.excerpt(guard.Cond), "`")
		}
		failure = s.imported("errors") + ".New(" + strconv.Quote(message) + ")"
	}
	if s.role == setsUp {
		return "return " + failure + "\n"
	}
	return "panic(" + failure + ")\n"
}
