//go:build go1.26

package reckonsim

import (
	"context"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"example.com/reckon/clients/go/internal/overlay"
)

// goroutine is one entry of a dump of stacks.
type goroutine struct {
	// header is like `goroutine 7 [select (durable), synctest bubble 1 labels:{"reckon": "2"}]:`.
	header string
	stack  string
}

var (
	bubblePattern  = regexp.MustCompile(`synctest bubble \d+`)
	processPattern = regexp.MustCompile(`"reckon": "(\d+)"`)
	framePattern   = regexp.MustCompile(`(?m)^(\S+)\([^()]*\)\n\t(.+):(\d+)`)
	// A function with its arguments, or the one that started the goroutine.
	functionPattern = regexp.MustCompile(`(?m)^(?:created by (\S+).*|(\S+)\([^()]*\))$`)
)

func allGoroutines() []goroutine {
	dump := make([]byte, 16<<20)
	var all []goroutine
	for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		header, _, _ := strings.Cut(stack, "\n")
		all = append(all, goroutine{header, stack})
	}
	return all
}

// thisGoroutine has only a header.
func thisGoroutine() goroutine {
	var buffer [256]byte
	header, _, _ := strings.Cut(string(buffer[:runtime.Stack(buffer[:], false)]), "\n")
	return goroutine{header: header}
}

func thisGoroutineName() string {
	if overlay.Active() {
		return "goroutine " + strconv.FormatUint(overlay.Goroutine(), 10)
	}
	return thisGoroutine().name()
}

func goroutinesOf(bubble string) []goroutine {
	return slices.DeleteFunc(allGoroutines(), func(each goroutine) bool { return each.bubble() != bubble })
}

func (g goroutine) bubble() string { return bubblePattern.FindString(g.header) }

func (g goroutine) name() string {
	name, _, _ := strings.Cut(g.header, " [")
	return name
}

// functions has the innermost first, and last the one that started the goroutine.
func (g goroutine) functions() []string {
	var names []string
	for _, match := range functionPattern.FindAllStringSubmatch(g.stack, -1) {
		names = append(names, match[1]+match[2])
	}
	return names
}

// frames has the innermost first.
func (g goroutine) frames() []runtime.Frame {
	var frames []runtime.Frame
	for _, match := range framePattern.FindAllStringSubmatch(g.stack, -1) {
		line, _ := strconv.Atoi(match[3])
		frames = append(frames, runtime.Frame{Function: match[1], File: match[2], Line: line})
	}
	return frames
}

// callStack is this goroutine's, the innermost frame first.
func callStack() []runtime.Frame {
	var counters [128]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters[:])])
	var stack []runtime.Frame
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		stack = append(stack, frame)
	}
	return stack
}

// callers names the functions on this goroutine's stack, the innermost first.
func callers() []string {
	var names []string
	for _, frame := range callStack() {
		names = append(names, frame.Function)
	}
	return names
}

func inRuntime(function string) bool {
	return function == "panic" || strings.HasPrefix(function, "runtime.") || strings.HasPrefix(function, "internal/")
}

// shortName drops the directories of a function's package.
func shortName(function string) string {
	return function[strings.LastIndex(function, "/")+1:]
}

// activeRun is how code that is handed no process, such as http.DefaultTransport, finds the run.
var activeRun atomic.Pointer[run]

// spawn starts a goroutine of the process. Those that it starts in turn inherit the label.
func (p *process) spawn(work func()) {
	go func() {
		pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("reckon", strconv.Itoa(p.id))))
		defer p.reportPanic(nil)
		work()
	}()
}

// thisProcess is nil on a goroutine that no simulated process started.
func thisProcess() *process {
	r, match := activeRun.Load(), processPattern.FindStringSubmatch(thisGoroutine().header)
	if r == nil || match == nil {
		return nil
	}
	id, _ := strconv.Atoi(match[1])
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.processes[id]
}
