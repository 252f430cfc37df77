// What the project's declarations use, directly or through others: above all, the network.

package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// certificates is the cause for code that only serves TLS. The simulator needs none of it.
const certificates = "certificates"

var (
	// The parts of Go's and Kubernetes' libraries that connect to something else than the operator's cluster.
	dialling = regexp.MustCompile(`^(net\.(Dial|Listen|Lookup|Resolver)\w*` +
		`|net/http\.(Client|Default(Client|Transport)|Transport|Get|Head|Post(Form)?|NewRequest\w*|ListenAndServe\w*|Serve|Server)` +
		`|crypto/tls\.(Dial|Listen)\w*|(database/sql|net/smtp|net/rpc|log/syslog)\.\w+|os/exec\.(Command\w*|Cmd)` +
		`|k8s\.io/client-go/tools/(remotecommand|portforward)\.New\w+` +
		`|k8s\.io/client-go/tools/clientcmd\.(BuildConfig|RESTConfig|NewNonInteractive)\w+)$`)
	servingTLS = regexp.MustCompile(`/(certwatcher|cert-controller/pkg/rotator)$`)
	// These import the network's packages, and yet are no client of anything outside.
	harmless = regexp.MustCompile(`^(k8s\.io/|sigs\.k8s\.io/(controller-runtime|yaml|json|randfill|structured-merge-diff)|go\.uber\.org/` +
		`|golang\.org/x/(text|sync|time|exp)|google\.golang\.org/protobuf|github\.com/(go-logr/|gogo/protobuf|google/uuid|spf13/(pflag|cobra|viper)` +
		`|sirupsen/logrus|rs/zerolog|prometheus/client_golang/prometheus($|/(promauto|collectors))))`)
	// The methods that make a type a part of the operator, and not a client of something outside.
	operatorMethods = []string{"Reconcile", "SetupWithManager", "SetupWebhookWithManager", "Default", "ValidateCreate", "Handle", "DeepCopyObject"}
)

// reach visits the declaration of an object, and of each that it refers to in turn, but for those
// that `enter` refuses. A type's declaration includes its methods.
func (p *program) reach(start types.Object, enter func(types.Object) bool, visit func(ast.Node)) {
	seen := map[types.Object]bool{}
	for next := []types.Object{start}; len(next) > 0; next = next[1:] {
		object := next[0]
		if p.declarations[object] == nil || seen[object] || !enter(object) {
			continue
		}
		seen[object] = true
		parts := []ast.Node{p.declarations[object]}
		for _, method := range p.methods[object] {
			parts = append(parts, method)
		}
		for _, part := range parts {
			visit(part)
			for node := range ast.Preorder(part) {
				if name, ok := node.(*ast.Ident); ok {
					next = append(next, p.object(name))
				}
			}
		}
	}
}

func everything(types.Object) bool { return true }

// outsideUse names what a function, type or variable reaches outside by, or is empty.
func (p *program) outsideUse(object types.Object) (cause string) {
	_, isType := object.(*types.TypeName)
	enter := func(each types.Object) bool {
		return cause == "" && (each == object || !p.isOperatorPart(each) || isType && p.embeddedInOperator(each))
	}
	p.reach(object, enter, func(declaration ast.Node) {
		// A type that only holds a client is judged by what it is given.
		if _, isType := declaration.(*ast.TypeSpec); isType {
			return
		}
		for node := range ast.Preorder(declaration) {
			if cause == "" {
				cause = p.outsideMember(node)
			}
		}
	})
	return cause
}

// outsideMember is the same for a `pkg.Name` of a dependency.
func (p *program) outsideMember(node ast.Node) string {
	importPath, name := p.member(node)
	switch {
	case importPath == "" || p.isOwn(importPath) || addsToScheme(name):
		return ""
	case servingTLS.MatchString(importPath):
		return certificates
	case dialling.MatchString(importPath + "." + name):
		return importPath + "." + name
	case !isStandard(importPath) && !holdsKinds(importPath) && p.mayDial(importPath, map[string]bool{}):
		return importPath
	}
	return ""
}

func addsToScheme(name string) bool { return name == "AddToScheme" || name == "Install" }

var kindsPackage = regexp.MustCompile(`/apis?/(.+/)?v\d+((alpha|beta)\d+)?$`)

// holdsKinds goes by the convention for a package of API types.
func holdsKinds(importPath string) bool {
	return kindsPackage.MatchString(importPath) && !strings.Contains(importPath, "prometheus/client_golang")
}

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

// mayDial judges a dependency by its imports. One that could not be read may do anything.
func (p *program) mayDial(importPath string, seen map[string]bool) bool {
	if seen[importPath] || harmless.MatchString(importPath) {
		return false
	}
	seen[importPath] = true
	if isStandard(importPath) {
		return slices.Contains([]string{"net", "net/http", "database/sql", "os/exec", "C"}, importPath)
	}
	listed := p.listed[importPath]
	return listed == nil || listed.Name == "" || slices.ContainsFunc(listed.Imports, func(each string) bool { return p.mayDial(each, seen) })
}

// isOperatorPart says whether an object is a reconciler, a webhook or a kind, a method of one, or a
// function that makes one or is given the manager. These are under test, whatever they call.
func (p *program) isOperatorPart(object types.Object) bool {
	function, ok := p.declarations[object].(*ast.FuncDecl)
	if !ok {
		return p.hasOperatorMethod(object) || p.embeddedInOperator(object)
	}
	for _, fields := range []*ast.FieldList{function.Recv, function.Type.Results} {
		if fields == nil {
			continue
		}
		for node := range ast.Preorder(fields) {
			named, isType := p.object(node).(*types.TypeName)
			if isType && p.isOperatorPart(named) || p.isMember(node, controllerRuntime+"/pkg/reconcile", "Reconciler") {
				return true
			}
		}
	}
	return len(p.managerParameters(function)) > 0
}

func (p *program) hasOperatorMethod(object types.Object) bool {
	return slices.ContainsFunc(p.methods[object], func(method *ast.FuncDecl) bool {
		return slices.Contains(operatorMethods, method.Name.Name)
	})
}

// embeddedInOperator says whether a struct is the common base of reconcilers or webhooks.
func (p *program) embeddedInOperator(object types.Object) bool {
	if p.bases == nil {
		p.bases = map[types.Object]bool{}
		for outer, declaration := range p.declarations {
			spec, ok := declaration.(*ast.TypeSpec)
			if !ok || !p.hasOperatorMethod(outer) {
				continue
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range fields.Fields.List {
					for node := range ast.Preorder(field.Type) {
						if name, ok := node.(*ast.Ident); ok && field.Names == nil && p.info.Uses[name] != nil {
							p.bases[p.info.Uses[name]] = true
						}
					}
				}
			}
		}
	}
	return p.bases[object]
}

func (p *program) managerParameters(function *ast.FuncDecl) (managers []types.Object) {
	for _, field := range function.Type.Params.List {
		if p.isManagers(field.Type, "Manager") {
			for _, name := range field.Names {
				managers = append(managers, p.object(name))
			}
		}
	}
	return managers
}

// flagLibrary gives the import path if node is a member of package flag or pflag.
func (p *program) flagLibrary(node ast.Node) string {
	if importPath, _ := p.member(node); importPath == "flag" || importPath == "github.com/spf13/pflag" {
		return importPath
	}
	return ""
}

// effects is what using an object involves, beyond the network.
type effects struct {
	// reads and writes are package-level variables.
	reads, writes map[types.Object]bool
	// flags are the libraries that its functions define or parse flags with.
	flags map[string]bool
	// parses says that one of them calls Parse.
	parses bool
}

func (p *program) effectsOf(object types.Object) effects {
	if known, ok := p.effects[object]; ok {
		return known
	}
	found := effects{reads: map[types.Object]bool{object: true}, writes: map[types.Object]bool{}, flags: map[string]bool{}}
	p.reach(object, everything, func(declaration ast.Node) {
		_, isFunction := declaration.(*ast.FuncDecl)
		for node := range ast.Preorder(declaration) {
			if variable, ok := p.object(node).(*types.Var); ok && p.declarations[variable] != nil {
				found.reads[variable] = true
			}
			if !isFunction {
				continue
			}
			for _, variable := range p.writtenBy(node) {
				found.writes[variable] = p.declarations[variable] != nil
			}
			if library := p.flagLibrary(node); library != "" {
				found.flags[library] = true
				found.parses = found.parses || p.isMember(node, library, "Parse")
			}
		}
	})
	p.effects[object] = found
	return found
}
