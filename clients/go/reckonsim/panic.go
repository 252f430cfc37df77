//go:build go1.26

package reckonsim

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
)

// libraries are those that every operator has. An operator's own module may be under k8s.io too.
var libraries = []string{"k8s.io/api/", "k8s.io/apimachinery/", "k8s.io/client-go/", "k8s.io/utils/", "sigs.k8s.io/controller-runtime/"}

// reportPanic, when deferred, makes a finding of a panic. The reconciliation may be nil.
func (p *process) reportPanic(during *reconciliation) {
	if problem := recover(); problem != nil {
		p.tellPanic(during, problem)
	}
}

// tellPanic keeps lines out of the message, so that a finding outlasts edits elsewhere in the file.
func (p *process) tellPanic(during *reconciliation, problem any) {
	stack := callStack()
	stack = stack[max(0, slices.IndexFunc(stack, func(frame runtime.Frame) bool { return frame.Function == "runtime.gopanic" })):]
	first := stack[slices.IndexFunc(stack, func(frame runtime.Frame) bool { return !inRuntime(frame.Function) })]
	message := fmt.Sprintf("panic: %v, in %s", problem, shortName(first.Function))
	p.tell(during.mark(op{Op: "panic", Error: message, Stack: stackText(framesToShow(stack))}))
}

// crashIn reads what the runtime prints as a panic or a fatal error ends a process.
func crashIn(output string) (message, stack string) {
	message, _, _ = strings.Cut(output, "\n")
	// The runtime's own stack may come first.
	_, crashed, _ := strings.Cut(output, "\ngoroutine ")
	crashed, _, _ = strings.Cut(crashed, "\n\n")
	if !strings.HasPrefix(message, "panic: ") {
		message = "a fatal error of Go's runtime"
	}
	return message, stackText(framesToShow(goroutine{stack: crashed}.frames()))
}

// The directories of this package's source, and of the standard library's with a slash.
var driverSource, standardLibrary = path.Dir(fileOf(stackText)), strings.TrimSuffix(fileOf(strings.Fields), "strings/strings.go")

func fileOf(function any) string {
	entry := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	return file
}

func isOwn(frame runtime.Frame) bool {
	// Under -trimpath, only a module's files begin with a host name.
	file, inRoot := strings.CutPrefix(frame.File, standardLibrary)
	top, _, _ := strings.Cut(file, "/")
	return (!inRoot || strings.Contains(top, ".")) &&
		!slices.ContainsFunc(libraries, func(library string) bool { return strings.HasPrefix(frame.Function, library) })
}

// framesToShow runs from the operator's innermost frame to its outermost. If it has none, they are
// all but the runtime's and this package's.
func framesToShow(stack []runtime.Frame) []runtime.Frame {
	stack = slices.DeleteFunc(stack, func(frame runtime.Frame) bool {
		return inRuntime(frame.Function) || path.Dir(frame.File) == driverSource && !strings.HasSuffix(frame.File, "_test.go")
	})
	first, last := -1, len(stack)-1
	for index, frame := range stack {
		if !isOwn(frame) {
			continue
		}
		if last = index; first < 0 {
			first = index
		}
	}
	return stack[max(0, first) : last+1]
}

// stackText has no addresses or directories, so that it is the same in every replay and checkout.
func stackText(stack []runtime.Frame) string {
	var text strings.Builder
	for _, frame := range stack {
		fmt.Fprintf(&text, "%s (%s:%d)\n", shortName(frame.Function), path.Base(frame.File), frame.Line)
	}
	return text.String()
}
