// The simulation test: the project's own start-up code, without what the simulator replaces.

package main

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

type testFile struct {
	*program
	names
	request
	startup *startup
	scheme  ast.Expr

	// used has the package-level objects that the text so far depends on.
	used map[types.Object]bool
	// copies are the declarations to repeat, since package main cannot be imported.
	copies  []ast.Node
	helpers map[*ast.FuncDecl]*slice

	// unset names the fields and parameters that got no outside client.
	unset         []string
	flagLibraries map[string]bool
	// usesArguments is for copied code that reads os.Args, and readsArguments for imported code that parses them.
	usesArguments, readsArguments bool
}

func writeTest(asked request, p *program) ([]byte, error) {
	found, err := p.findStartup()
	if err != nil {
		return nil, err
	}
	f := &testFile{
		program: p, request: asked, startup: found, scheme: found.scheme(p),
		names: names{map[string]bool{}, map[string]string{}, map[types.Object]string{}},
		used:  map[types.Object]bool{}, helpers: map[*ast.FuncDecl]*slice{}, flagLibraries: map[string]bool{},
	}
	for _, name := range []string{"setUp", "managerOptions", "managerScheme", "arguments", "setFlags", "resetFlags", "TestSimulation"} {
		f.take(name)
	}
	f.nameInlinedVariables()

	functions := f.setUp() + f.options()
	scheme, schemeFunction := f.managerScheme()
	fields := f.standInKinds()
	copies := f.copiedDeclarations()
	flags := f.flagFunctions()
	body := f.test(scheme+fields) + functions + schemeFunction + flags + copies
	text := fmt.Sprintf("// `reckon init` wrote this test from %s. It is yours to edit: when you add a controller or a\n"+
		"// webhook there, add it here. Run it with `reckon test ./...`.\npackage simulation\n\n%s\n%s",
		f.fset.Position(found.call.Pos()).Filename, f.importBlock(), body)
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("cannot make a test of the code around %s (%w). Write it as docs/go.md shows", p.place(found.call), err)
	}
	return formatted, nil
}

// mark is a comment on something that the user must settle. reckon prints each one.
func (f *testFile) mark(format string, arguments ...any) string {
	return "// TODO(reckon): " + fmt.Sprintf(format, arguments...) + ".\n"
}

func (f *testFile) test(fields string) string {
	reckonsim := f.imported(simulator)
	text := fmt.Sprintf("func TestSimulation(t *%s.T) {\nif !%s.HasOverlay() {\n"+
		"t.Skip(\"run this with `reckon test`, which keeps the operator off the network\")\n}\n", f.imported("testing"), reckonsim)
	for _, other := range f.startup.others {
		text += f.mark("%s makes another manager, which this test does not run", other)
	}
	if f.startup.closure != nil && len(f.Arguments) > 0 {
		text += f.mark("the command's flags have their defaults, but %s passes %s. Set those that matter", f.Deployment,
			strconv.Quote(strings.Join(f.Arguments, " ")))
	}
	text += f.formerInterfaces() + f.ownClients()
	if len(f.unset) > 0 {
		text += fmt.Sprintf("t.Log(%q)\n", "a nil pointer may only mean that this has no fake yet: "+strings.Join(f.unset, ", "))
	}
	if len(f.Environment) > 0 {
		text += "// As in " + f.Deployment + ".\n"
	}
	for _, name := range slices.Sorted(maps.Keys(f.Environment)) {
		text += fmt.Sprintf("t.Setenv(%q, %q)\n", name, f.Environment[name])
	}
	for _, name := range f.UnknownVariables {
		text += f.mark("set %s, which %s takes from a Secret or ConfigMap", strconv.Quote(name), f.Deployment)
	}
	if len(f.flagLibraries) > 0 {
		text += "setFlags()\n"
	}
	var manifests []string
	for _, each := range f.Manifests {
		manifests = append(manifests, strconv.Quote(path.Clean(relativePath(f.Directory, each))))
	}
	return text + fmt.Sprintf("%s.Test{\n%sManifests: []string{%s},\nScenario: \"scenario.yaml\",\nOptions: managerOptions,\nSetup: setUp,\n"+
		"Offline: true,\n}.Run(t)\n}\n\n", reckonsim, fields, strings.Join(manifests, ", "))
}

func (f *testFile) setUp() string {
	s := f.newSlice(setsUp, f.startup.managers)
	after := f.startup.after
	for index, statement := range after {
		s.madeManager[statement] = true
		if findCall(statement, s.startsManager) != nil {
			after = after[:index]
			break
		}
	}
	for _, statement := range f.startup.inlined {
		s.useless[statement] = true
	}
	statements := slices.Concat(f.startup.before, f.startup.inlined, after)
	s.adapt(slices.Concat(f.startup.before, after))
	s.choose(statements)
	body := s.body(statements)
	if !slices.ContainsFunc(statements, s.keepsRegistration) {
		body += f.mark("set up the controllers and webhooks: none was found after %s", f.place(f.startup.call))
	}
	return fmt.Sprintf("// setUp runs at each start of the operator, so a crash loses what it makes.\nfunc setUp(mgr %s.Manager) error {\n%sreturn nil\n}\n\n",
		f.imported(controllerRuntime), body)
}

func (s *slice) startsManager(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	return ok && s.managers[s.object(method.X)] && method.Sel.Name == "Start"
}

func (s *slice) body(statements []ast.Stmt) string {
	if len(s.flags) == 0 {
		return s.block(statements, nil)
	}
	maps.Copy(s.flagLibraries, s.flags)
	return "resetFlags()\n" + s.block(statements, nil)
}

// value gives the statements that an expression needs, and the expression. `otherwise` serves if it reaches outside.
func (f *testFile) value(expression ast.Expr, otherwise string) (statements, result string) {
	s := f.newSlice(givesValue, nil)
	s.adapt(f.startup.before)
	s.substitute(expression)
	if cause := s.prune(expression); cause != "" {
		return f.mark("%s (%s) is left out, since it reaches outside through %s", f.excerpt(expression), f.place(expression), cause), otherwise
	}
	s.result = expression
	s.need(expression)
	// The scheme's own function fills it.
	for _, statement := range f.startup.before {
		s.useless[statement] = s.useless[statement] || expression != f.scheme && f.scheme != nil && s.registers(statement) && !s.writesNeeded(statement)
	}
	s.choose(f.startup.before)
	return s.body(f.startup.before), s.text(expression)
}

func (f *testFile) options() string {
	options := f.imported(controllerRuntime) + ".Options"
	statements, result := f.value(f.startup.call.Args[1], options+"{}")
	return fmt.Sprintf("func managerOptions() %s {\n%sreturn %s\n}\n\n", options, statements, result)
}

// managerScheme gives the test's field, and the function for it if it needs one.
func (f *testFile) managerScheme() (field, function string) {
	if f.scheme == nil {
		return "", ""
	}
	statements, result := f.value(f.scheme, "nil")
	if statements == "" {
		return "Scheme: " + result + ",\n", ""
	}
	return "Scheme: managerScheme(),\n", fmt.Sprintf("func managerScheme() *%s.Scheme {\n%sreturn %s\n}\n\n",
		f.imported("k8s.io/apimachinery/pkg/runtime"), statements, result)
}

// flagFunctions must be called once all other code has been printed.
func (f *testFile) flagFunctions() (text string) {
	if len(f.flagLibraries) == 0 && !f.usesArguments {
		return ""
	}
	var quoted []string
	for _, argument := range f.Arguments {
		quoted = append(quoted, strconv.Quote(argument))
	}
	text = "// arguments are the manager's flags"
	if f.Deployment != "" {
		text += ", as in " + f.Deployment
	}
	text += ".\nvar arguments = []string{" + strings.Join(quoted, ", ") + "}\n\n"
	if len(f.flagLibraries) == 0 {
		return text
	}
	var reset, set string
	for _, library := range slices.Sorted(maps.Keys(f.flagLibraries)) {
		reset += fmt.Sprintf("%[1]s.CommandLine = %[1]s.NewFlagSet(\"manager\", %[1]s.PanicOnError)\n_ = %[1]s.CommandLine.Parse(nil)\n", f.imported(library))
		set += fmt.Sprintf("if %[1]s.Lookup(name) != nil {\nif err := %[1]s.Set(name, value); err != nil {\npanic(err)\n}\n}\n", f.imported(library))
	}
	if f.readsArguments {
		reset += fmt.Sprintf("%[1]s.Args = append(%[1]s.Args[:1:1], arguments...)\n", f.imported("os"))
	}
	return text + fmt.Sprintf("// resetFlags lets each start of the operator define its flags anew.\nfunc resetFlags() {\n%s}\n\n"+
		"// setFlags passes over the arguments that only concern code which this test leaves out.\nfunc setFlags() {\n"+
		"for _, argument := range arguments {\nname, value, hasValue := %[2]s.Cut(%[2]s.TrimLeft(argument, \"-\"), \"=\")\n"+
		"if !hasValue {\nvalue = \"true\"\n}\n%s}\n}\n\n", reset, f.imported("strings"), set)
}
