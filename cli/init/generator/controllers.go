// What the controllers' and webhooks' own code means for the test.

package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"
)

// operatorFiles leaves out the module's other programs.
func (f *testFile) operatorFiles() (files []*ast.File) {
	for _, importPath := range slices.Sorted(maps.Keys(f.startup.linked(f.program))) {
		files = append(files, f.filesOf[importPath]...)
	}
	return files
}

// standInKinds gives the test's field for the kinds of other projects that a controller always
// watches. With no CRD, the manager would not start.
func (f *testFile) standInKinds() string {
	kinds := map[string]bool{}
	for _, file := range f.operatorFiles() {
		if isTooling(f.place(file)) {
			continue
		}
		var visit func(node ast.Node) bool
		visit = func(node ast.Node) bool {
			if branch, ok := node.(*ast.IfStmt); ok {
				// A watch in its body is optional.
				if branch.Init != nil {
					ast.Inspect(branch.Init, visit)
				}
				return false
			}
			if kind := f.watchedKind(node); kind != nil {
				if importPath, name := f.member(kind); importPath != "" && !f.isOwn(importPath) && !strings.HasPrefix(importPath, "k8s.io/") {
					kinds[fmt.Sprintf("&%s.%s{}", f.importedAs(importPath, baseName(kind).Name), name)] = true
				}
			}
			return true
		}
		ast.Inspect(file, visit)
	}
	if len(kinds) == 0 {
		return ""
	}
	return f.mark("these kinds of other projects get stand-in CRDs, and nothing acts on their objects. Add the real CRDs to Manifests, "+
		"and to Operators a stand-in for any controller that yours waits for") +
		fmt.Sprintf("StandInKinds: []%s.Object{%s},\n", f.imported(controllerRuntime+"/pkg/client"), strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
}

// watchedKind gives T for a builder's For(&T{}), Owns(&T{}) or Watches(&T{}, ...), or nil.
func (p *program) watchedKind(node ast.Node) ast.Expr {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 || !slices.Contains([]string{"For", "Owns", "Watches", "WatchesMetadata"}, calledName(call)) ||
		callsAny(call.Fun, "NewWebhookManagedBy", "WebhookManagedBy") {
		return nil
	}
	if address, ok := call.Args[0].(*ast.UnaryExpr); ok && address.Op == token.AND {
		if literal, ok := address.X.(*ast.CompositeLit); ok {
			return literal.Type
		}
	}
	return nil
}

// formerInterfaces marks the first use of each thing that controller-runtime had dropped by 0.21.
func (f *testFile) formerInterfaces() (text string) {
	if !f.module.predatesClient() {
		return ""
	}
	seen := map[string]bool{}
	for _, file := range f.operatorFiles() {
		for node := range ast.Preorder(file) {
			var advice string
			switch literal, _ := node.(*ast.CompositeLit); {
			case f.isMember(node, controllerRuntime+"/pkg/webhook", "Defaulter", "Validator"):
				advice = "CustomDefaulter or CustomValidator"
			case literal != nil && f.isMember(literal.Type, controllerRuntime+"/pkg/source", "Kind"):
				advice = "Watches with the object itself"
			}
			if advice != "" && !seen[advice] && !isTooling(f.place(node)) {
				seen[advice] = true
				text += f.mark("%s (%s) does not compile with controller-runtime 0.21, the oldest that reckon runs. Use %s",
					f.excerpt(node), f.place(node), advice)
			}
		}
	}
	return text
}

// ownClients marks the reconcilers that reach outside by themselves, and not through what main gives them.
func (f *testFile) ownClients() (text string) {
	for _, file := range f.operatorFiles() {
		for _, declaration := range file.Decls {
			method, ok := declaration.(*ast.FuncDecl)
			if !ok || method.Recv == nil || method.Name.Name != "Reconcile" || isTooling(f.place(method)) {
				continue
			}
			reconciler := f.object(baseName(method.Recv.List[0].Type))
			if reconciler == nil {
				continue
			}
			if cause := f.outsideUse(reconciler); cause != "" && cause != certificates {
				text += f.mark("%s (%s) may reach outside through %s. Each connection will be refused, until you fake it with one of Services",
					reconciler.Name(), f.place(method), cause)
			}
		}
	}
	return text
}
