//go:build go1.26

package reckonsim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// A worker gets this long to end its test, whose clean-up may stop an API server.
	workerCleanUp = 30 * time.Second
	// How much is read of what a worker has written.
	mostWorkerOutput = 16 << 10
)

// A worker starts as this process did, whatever a test has changed since.
var (
	firstEnvironment  = os.Environ()
	firstDirectory, _ = os.Getwd()
)

// supervisor starts a copy of the test binary for each connection that reckon sends, as Go's fuzzing
// does for each core.
type supervisor struct {
	// theirs is reckon's end of requests.
	requests, theirs *os.File
	arguments        []string
	assignment       workerAssignment

	over    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

func offerWorkers(t T, search searchID, rerun string) (*supervisor, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	w := &supervisor{
		requests: os.NewFile(uintptr(ends[0]), "requests"), theirs: os.NewFile(uintptr(ends[1]), "requests"),
		arguments:  append(selectorOf(t).arguments(), ownArguments(os.Args[1:])...),
		assignment: workerAssignment{Search: search, Rerun: rerun, Earlier: earlierSearches()},
	}
	w.over, w.end = context.WithCancel(context.Background())
	w.running.Go(w.listen)
	return w, nil
}

// ownArguments leaves out those that choose tests or name their outputs.
func ownArguments(all []string) (own []string) {
	for index := 0; index < len(all); index++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(all[index], "-"), "=")
		known := flag.Lookup(name)
		if known == nil || !strings.HasPrefix(all[index], "-") {
			return append(own, all[index:]...)
		}
		words := all[index : index+1]
		if value, ok := known.Value.(interface{ IsBoolFlag() bool }); !hasValue && !(ok && value.IsBoolFlag()) && index+1 < len(all) {
			words = all[index : index+2]
			index++
		}
		if !strings.HasPrefix(name, "test.") && !strings.HasPrefix(name, "ginkgo.") || name == "test.short" || name == "test.gocoverdir" {
			own = append(own, words...)
		}
	}
	return own
}

// listen returns once reckon has ended.
func (w *supervisor) listen() {
	control := make([]byte, syscall.CmsgSpace(4))
	for {
		_, size, _, _, err := syscall.Recvmsg(int(w.requests.Fd()), make([]byte, 1), control, closeOnExec)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		messages, _ := syscall.ParseSocketControlMessage(control[:max(size, 0)])
		if err != nil || len(messages) == 0 {
			return
		}
		descriptors, _ := syscall.ParseUnixRights(&messages[0])
		for _, descriptor := range descriptors {
			connection := os.NewFile(uintptr(descriptor), "worker")
			w.running.Go(func() {
				defer connection.Close()
				last, _ := json.Marshal(w.supervise(connection))
				// The worker may have left half a line.
				_, _ = fmt.Fprintf(connection, "\n%s\n", last)
			})
		}
	}
}

// close waits for the workers to end.
func (w *supervisor) close() {
	w.end()
	_ = syscall.Shutdown(int(w.requests.Fd()), syscall.SHUT_RDWR)
	w.running.Wait()
	_ = errors.Join(w.requests.Close(), w.theirs.Close())
}

// supervise runs one worker, and says how it ended.
func (w *supervisor) supervise(connection *os.File) reply {
	binary, err := os.Executable()
	output, outputErr := unnamedFile()
	status, statusErr := unnamedFile()
	orders, ordering, pipeErr := os.Pipe()
	for _, file := range []*os.File{output, status, orders, ordering} {
		defer file.Close()
	}
	if err = errors.Join(err, outputErr, statusErr, pipeErr); err != nil {
		return reply{Lost: "died", Error: err.Error()}
	}
	child := exec.CommandContext(w.over, binary, w.arguments...)
	child.Dir, child.Stdout, child.Stderr = firstDirectory, output, output
	child.Env = append(slices.DeleteFunc(slices.Clone(firstEnvironment), isNotForWorkers), workerVariable+"=1")
	child.ExtraFiles = []*os.File{connection, status, orders}
	// Ctrl-C is for this process, which then ends the search in good order.
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	child.Cancel, child.WaitDelay = ordering.Close, workerCleanUp
	if err := child.Start(); err != nil {
		return reply{Lost: "died", Error: err.Error()}
	}
	_ = orders.Close()
	_ = json.NewEncoder(ordering).Encode(w.assignment)
	_ = child.Wait()
	return endOfWorker(child.ProcessState, headOfFile(status), tailOfFile(output))
}

// isNotForWorkers names the variables by which a test runner would have a worker skip its test, or
// write over this process's results.
func isNotForWorkers(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{noticesVariable, "TEST_TOTAL_SHARDS", "TESTBRIDGE_TEST_ONLY", "XML_OUTPUT_FILE", "TEST_PREMATURE_EXIT_FILE"}, name)
}

func endOfWorker(state *os.ProcessState, status, output string) reply {
	status, started := strings.CutPrefix(status, startedMark)
	if !started {
		return reply{Lost: "died", Error: fmt.Sprintf("its test ended first, with %v: %s", state, lastWords(output))}
	}
	if failure, failed := strings.CutPrefix(status, failedMark); failed {
		return reply{Fail: failure + "\n" + output}
	}
	if status == "" {
		return reply{Lost: "died", Error: state.String()}
	}
	message, stack := crashIn(status)
	return reply{Lost: "died", Error: message, Stack: stack}
}

func lastWords(output string) string {
	const most = 40
	words := strings.Fields(output)
	return strings.Join(words[max(0, len(words)-most):], " ")
}

func unnamedFile() (*os.File, error) {
	file, err := os.CreateTemp("", "reckon-worker-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func headOfFile(file *os.File) string { return textAt(file, 0) }

func tailOfFile(file *os.File) string {
	size, _ := file.Seek(0, io.SeekEnd)
	return textAt(file, max(0, size-mostWorkerOutput))
}

func textAt(file *os.File, offset int64) string {
	text, _ := io.ReadAll(io.NewSectionReader(file, offset, mostWorkerOutput))
	return string(bytes.ToValidUTF8(text, nil))
}
