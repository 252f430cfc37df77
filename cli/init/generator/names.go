// The names in the test, whose code comes from several files and functions.

package main

import (
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// names keeps apart the imports, the copied declarations and the variables of inlined functions.
type names struct {
	taken   map[string]bool
	imports map[string]string
	renamed map[types.Object]string
}

func (n *names) take(wish string) string {
	name := wish
	for number := 2; n.taken[name]; number++ {
		name = wish + strconv.Itoa(number)
	}
	n.taken[name] = true
	return name
}

// importedAs imports a package, by the name that is wished for if that is free, and gives its name.
func (n *names) importedAs(importPath, wish string) string {
	if n.imports[importPath] == "" {
		n.imports[importPath] = n.take(wish)
	}
	return n.imports[importPath]
}

func (f *testFile) imported(importPath string) string {
	if importPath == controllerRuntime {
		return f.importedAs(importPath, "ctrl")
	}
	return f.importedAs(importPath, f.packageName(importPath))
}

func (f *testFile) name(object types.Object) string {
	if name, ok := f.renamed[object]; ok {
		return name
	}
	if object.Pkg() == nil || object.Parent() != object.Pkg().Scope() || object.Name() == "_" {
		return object.Name()
	}
	if !f.startup.packages[object.Pkg()] {
		return f.imported(object.Pkg().Path()) + "." + object.Name() // It had a dot import.
	}
	f.renamed[object] = f.take(object.Name())
	return f.renamed[object]
}

// nameInlinedVariables renames each variable of an inlined function that an earlier one's would clash with.
func (f *testFile) nameInlinedVariables() {
	used := map[string]bool{"mgr": true}
	for _, statement := range slices.Concat(f.startup.before, f.startup.inlined, f.startup.after) {
		if _, blocks := parts(statement); blocks != nil {
			continue
		}
		for _, variable := range f.defined(statement) {
			name := variable.Name()
			for number := 2; used[name]; number++ {
				name = variable.Name() + strconv.Itoa(number)
			}
			used[name], f.renamed[variable] = true, name
		}
	}
	for _, manager := range f.startup.managers {
		f.renamed[manager] = "mgr"
	}
}

// importBlock has the standard library, other modules, and the project, in that order.
func (f *testFile) importBlock() string {
	var groups [3]string
	for _, importPath := range slices.Sorted(maps.Keys(f.imports)) {
		group, name := 1, f.imports[importPath]
		if f.isOwn(importPath) {
			group = 2
		} else if isStandard(importPath) {
			group = 0
		}
		if name == path.Base(importPath) && name == f.packageName(importPath) {
			name = ""
		}
		groups[group] += fmt.Sprintf("%s %q\n", name, importPath)
	}
	return "import (\n" + strings.Join(groups[:], "\n") + ")\n"
}
