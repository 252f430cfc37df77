// Fitting the project's statements to the simulator: above all, leaving out whatever reaches outside.

package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var (
	// The manager's options that the simulator sets itself or has no use for.
	uselessOptions = regexp.MustCompile(`^(Metrics\w*|WebhookServer|\w+BindAddress|\w+EndpointName|Host|Port|CertDir|TLSOpts|Logger` +
		`|LeaderElection\w+|LeaseDuration|RenewDeadline|RetryPeriod)$`)
	// Those that controller-runtime had before 0.16.
	formerOptions = []string{"Namespace", "SyncPeriod", "ClientDisableCacheFor", "DryRunClient"}
	// The manager's methods that the simulator calls itself or has no use for.
	uselessMethods = []string{"Start", "AddHealthzCheck", "AddReadyzCheck", "AddMetricsExtraHandler", "AddMetricsServerExtraHandler"}
)

// adapt goes through the statements in order, since an outside client spreads to what is made from it.
func (s *slice) adapt(statements []ast.Stmt) {
	for _, statement := range statements {
		header, blocks := parts(statement)
		if s.isUseless(statement, header) {
			s.useless[statement] = true
			continue
		}
		var cause string
		for _, node := range header {
			s.substitute(node)
			cause = cmp.Or(cause, s.prune(node))
		}
		for _, node := range header {
			for _, variable := range s.defined(node) {
				if !isError(variable) {
					s.outside[variable], s.derived[variable] = cause, s.mentions(s.derived, node)
				}
			}
		}
		s.outside[statement] = cause
		if cause == certificates {
			s.closes[statement] = s.channelIn(header)
			s.useless[statement] = s.closes[statement] == nil
		}
		for _, block := range blocks {
			for _, inner := range block {
				s.madeManager[inner] = s.madeManager[statement]
			}
			s.adapt(block)
		}
	}
}

func (s *slice) isUseless(statement ast.Stmt, header []ast.Node) bool {
	if _, deferred := statement.(*ast.DeferStmt); deferred {
		return true // It would run at the end of Setup, and not of the process.
	}
	if spec := variableSpec(statement); spec != nil && s.role == setsUp && s.isManagersOwn(s.object(spec.Names[0])) {
		return true
	}
	return slices.ContainsFunc(header, func(node ast.Node) bool {
		if assignment, ok := node.(*ast.AssignStmt); ok {
			if s.role == setsUp && s.isManagersOwn(s.baseVariable(assignment.Lhs[0])) || s.setsUselessOption(assignment.Lhs[0]) {
				return true
			}
		}
		return findCall(node, func(call *ast.CallExpr) bool {
			if method, ok := call.Fun.(*ast.SelectorExpr); ok && s.managers[s.object(method.X)] {
				return slices.Contains(uselessMethods, method.Sel.Name)
			}
			helper := s.helper(s.function(call.Fun))
			return helper != nil && s.isForEffect(node) && !slices.ContainsFunc(s.function(call.Fun).Body.List, helper.keepsRegistration)
		}) != nil
	})
}

func (s *slice) keepsRegistration(statement ast.Stmt) bool {
	return s.kept[statement] && s.holdsRegistration(statement)
}

// isManagersOwn says whether a variable holds the manager or its config, which Setup is given.
func (s *slice) isManagersOwn(variable types.Object) bool {
	return variable != nil && (s.managers[variable] || variable == s.config())
}

func (s *slice) config() types.Object {
	if name, ok := s.startup.call.Args[0].(*ast.Ident); ok {
		return s.object(name)
	}
	return nil
}

func (s *slice) setsUselessOption(target ast.Expr) bool {
	options := s.baseVariable(s.startup.call.Args[1])
	for node := range ast.Preorder(target) {
		if field, ok := node.(*ast.SelectorExpr); ok && options != nil && s.object(field.X) == options {
			return uselessOptions.MatchString(field.Sel.Name)
		}
	}
	return false
}

// channelIn gives a variable in the code that was made by make(chan ...), or nil.
func (s *slice) channelIn(header []ast.Node) (channel *ast.Ident) {
	s.inspect(func(node ast.Node) {
		if name, ok := node.(*ast.Ident); ok && s.object(name) != nil {
			if _, ok := s.object(name).Type().(*types.Chan); ok {
				channel = name
			}
		}
	}, header...)
	return channel
}

// substitute replaces what a program can do only once, or only in a Pod.
func (s *slice) substitute(root ast.Node) {
	s.inspect(func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Ident:
			if s.role == setsUp && s.config() != nil && s.object(node) == s.config() {
				s.replaced[node] = func() string { return "mgr.GetConfig()" }
			}
		case *ast.SelectorExpr:
			if s.isMember(node, "k8s.io/client-go/rest", "InClusterConfig") {
				s.replaced[node] = func() string { return s.imported(controllerRuntime) + ".GetConfig" }
			}
		case *ast.FuncLit:
			if node == s.startup.closure {
				s.replaced[node] = func() string { return "nil" }
			}
		case *ast.SliceExpr:
			if s.isMember(node.X, "os", "Args") {
				s.replaced[node] = func() string { s.usesArguments = true; return "arguments" }
			}
		case *ast.CallExpr:
			importPath, name := s.member(node.Fun)
			switch {
			case name == "SetupSignalHandler" && strings.HasPrefix(importPath, controllerRuntime):
				s.replaced[node] = func() string { return s.imported("context") + ".Background()" }
			case importPath == "os/signal" && name == "NotifyContext":
				s.replaced[node] = func() string {
					return fmt.Sprintf("%[1]s.WithCancel(%[1]s.Background())", s.imported("context"))
				}
			case s.flagLibrary(node.Fun) != "" && name == "Parse":
				s.replaced[node] = func() string { s.flagLibraries[importPath] = true; return "setFlags()" }
			}
		case *ast.CompositeLit:
			if s.isManagers(node.Type, "Options") {
				s.dropOptions(node)
			}
		}
	}, root)
}

func (s *slice) dropOptions(literal *ast.CompositeLit) {
	for _, element := range literal.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		switch {
		case !ok:
		case uselessOptions.MatchString(keyName(pair)) || keyName(pair) == "Scheme" && pair.Value == s.scheme:
			s.replaced[pair] = func() string { return "" }
		case s.module.predatesClient() && (slices.Contains(formerOptions, keyName(pair)) || keyName(pair) == "NewCache"):
			s.replaced[pair] = func() string {
				return s.mark("the option %s (%s) is left out, as controller-runtime has changed it. Set Cache or Client to the same effect",
					s.excerpt(pair), s.place(pair))
			}
		}
	}
}

// prune leaves out the fields and arguments within node that are outside clients. If that is not
// enough, it names what node reaches outside by.
func (s *slice) prune(root ast.Node) (cause string) {
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil || cause != "" || s.replaced[node] != nil {
			return false
		}
		switch node := node.(type) {
		case *ast.ValueSpec:
			// A variable that only has a client's type is harmless.
			if len(node.Values) == 0 && s.prune(node.Type) == certificates {
				cause = certificates
			}
			for _, value := range node.Values {
				cause = cmp.Or(cause, s.prune(value))
			}
			return false
		case *ast.CompositeLit:
			cause = s.pruneFields(node)
			return false
		case *ast.CallExpr:
			cause = s.pruneArguments(node)
			return false
		}
		object := s.object(node)
		cause = cmp.Or(s.outsideMember(node), s.outside[object])
		if cause == "" && s.declarations[object] != nil {
			// A function that is given the manager to make certificates is no part of the operator.
			if use := s.outsideUse(object); !s.isOperatorPart(object) || use == certificates && s.helper(s.function(node)) == nil {
				cause = use
			}
		}
		return true
	})
	return cause
}

func (s *slice) pruneFields(literal *ast.CompositeLit) string {
	if literal.Type != nil {
		if cause := s.prune(literal.Type); cause != "" {
			return cause
		}
	}
	for _, element := range literal.Elts {
		cause := s.prune(element)
		if cause == "" {
			continue
		}
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok || keyName(pair) == "" || s.object(literal.Type) == nil && !s.isManagers(literal.Type, "Options") {
			return cause
		}
		field := strings.Trim(s.excerpt(literal.Type), "`") + "." + keyName(pair)
		s.replaced[pair] = func() string { return s.markUnset(field, pair.Value, cause) }
	}
	return ""
}

func (s *slice) pruneArguments(call *ast.CallExpr) string {
	if cause := s.prune(call.Fun); cause != "" {
		return cause
	}
	for index, argument := range call.Args {
		cause := s.prune(argument)
		if cause == "" {
			continue
		}
		function, ok := s.object(call.Fun).(*types.Func)
		if !ok || !s.isOperatorPart(function) || function.Signature().Params().Len() != len(call.Args) || function.Signature().Variadic() {
			return cause
		}
		parameter := function.Signature().Params().At(index)
		s.replaced[argument] = func() string {
			return "\n" + s.markUnset(fmt.Sprintf("the %s of %s", parameter.Name(), function.Name()), argument, cause) + s.zero(parameter.Type())
		}
	}
	return ""
}

func (s *slice) markUnset(what string, value ast.Expr, cause string) string {
	if cause == certificates {
		return ""
	}
	s.unset = append(s.unset, what)
	return s.mark("%s needs a fake. It is left unset, since %s (%s) reaches outside through %s", what, s.excerpt(value), s.place(value), cause)
}

// zero is nil for a dependency's type, which is mostly right.
func (s *slice) zero(of types.Type) string {
	if basic, ok := of.Underlying().(*types.Basic); ok && basic.Kind() == types.Invalid {
		return "nil"
	}
	switch of.Underlying().(type) {
	case *types.Struct, *types.Basic, *types.Array:
		return "*new(" + types.TypeString(of, func(from *types.Package) string {
			if s.startup.packages[from] {
				return ""
			}
			return s.imported(from.Path())
		}) + ")"
	}
	return "nil"
}
