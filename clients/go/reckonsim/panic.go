//go:build go1.26

package reckonsim

import (
	"fmt"
	"path"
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
	driver := path.Dir(stack[0].File)
	start := max(0, slices.IndexFunc(stack, func(frame runtime.Frame) bool { return frame.Function == "runtime.gopanic" }))
	standardLibrary := strings.TrimSuffix(stack[start].File, "runtime/panic.go")
	stack = slices.DeleteFunc(stack[start:], func(frame runtime.Frame) bool { return inRuntime(frame.Function) })
	message := fmt.Sprintf("panic: %v, in %s", problem, shortName(stack[0].Function))
	stack = slices.DeleteFunc(stack, func(frame runtime.Frame) bool {
		return path.Dir(frame.File) == driver && !strings.HasSuffix(frame.File, "_test.go")
	})
	p.tell(during.mark(op{Op: "panic", Error: message, Stack: stackText(ownFrames(stack, standardLibrary))}))
}

// ownFrames runs from the operator's innermost frame to its outermost, or is all if it has none.
func ownFrames(stack []runtime.Frame, standardLibrary string) []runtime.Frame {
	first, last := -1, len(stack)-1
	for index, frame := range stack {
		// Under -trimpath, only a module's files begin with a host name.
		file, inRoot := strings.CutPrefix(frame.File, standardLibrary)
		top, _, _ := strings.Cut(file, "/")
		if inRoot && !strings.Contains(top, ".") ||
			slices.ContainsFunc(libraries, func(library string) bool { return strings.HasPrefix(frame.Function, library) }) {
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
