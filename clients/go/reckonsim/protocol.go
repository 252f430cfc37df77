//go:build go1.26

package reckonsim

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"example.com/reckon/clients/go/reckontest"
)

// command is a line from reckon. docs/driver-protocol.md describes both directions.
type command struct {
	Do      string      `json:"do"`
	Now     int64       `json:"now"`
	Seed    uint64      `json:"seed"`
	Process int         `json:"process"`
	Program string      `json:"program"`
	Shuffle uint64      `json:"shuffle"`
	ID      int64       `json:"id"`
	URL     string      `json:"url"`
	Status  int         `json:"status"`
	Headers http.Header `json:"headers"`
	Body    string      `json:"body"`
	Stream  bool        `json:"stream"`
	Last    bool        `json:"last"`
	Break   bool        `json:"break"`
	Perform bool        `json:"perform"`
	OK      bool        `json:"ok"`
	Until   int64       `json:"until"`
	Text    string      `json:"text"`
	Error   string      `json:"error"`
	Report  *Report     `json:"report"`

	// Bytes is the size of a Body that follows the line.
	Bytes     int    `json:"bytes"`
	Directory string `json:"directory"`
	Discover  bool   `json:"discover"`
	Broken    string `json:"broken"`
}

type reply struct {
	Ops   []op     `json:"ops,omitempty"`
	Now   int64    `json:"now,omitempty"`
	Ask   *op      `json:"ask,omitempty"`
	Notes []string `json:"notes,omitempty"`

	// These say why a worker cannot go on.
	Fail  string `json:"fail,omitempty"`
	Lost  string `json:"lost,omitempty"`
	Error string `json:"error,omitempty"`
	Stack string `json:"stack,omitempty"`
}

// lastLane sorts after any other, since no name has this byte.
const lastLane = "\xff"

type op struct {
	// Ops of one lane keep their order; lanes are sorted.
	lane string

	Op            string      `json:"op,omitempty"`
	Process       int         `json:"process,omitempty"`
	ID            int64       `json:"id,omitempty"`
	Reconcile     int64       `json:"reconcile,omitempty"`
	Actor         string      `json:"actor,omitempty"`
	Object        object      `json:"object,omitzero"`
	Method        string      `json:"method,omitempty"`
	URL           string      `json:"url,omitempty"`
	Headers       http.Header `json:"headers,omitempty"`
	Body64        []byte      `json:"body64,omitempty"`
	Body          string      `json:"body,omitempty"`
	Status        int         `json:"status,omitempty"`
	LabelSelector string      `json:"labelSelector,omitempty"`
	Count         int         `json:"count,omitempty"`
	Error         string      `json:"error,omitempty"`
	Stack         string      `json:"stack,omitempty"`
	Terminal      bool        `json:"terminal,omitempty"`
	RequeueAfter  int64       `json:"requeueAfter,omitempty"`

	ResourceVersion string `json:"resourceVersion,omitempty"`

	Service   string          `json:"service,omitempty"`
	Call      string          `json:"call,omitempty"`
	Writes    bool            `json:"writes,omitempty"`
	Result    string          `json:"result,omitempty"`
	Resources json.RawMessage `json:"resources,omitempty"`
}

type object struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Group      string `json:"group,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

const linkBuffer = 64 << 10

// link leads to `reckon drive`, which ends when its input does.
type link struct {
	child  *exec.Cmd // Nil in a worker.
	input  io.Writer
	pipe   syscall.RawConn // Of output.
	output *bufio.Reader
	stderr bytes.Buffer
	turn   sync.Mutex
	closed sync.Once
}

// dial starts reckon. If there is a socket for requests, it may ask for workers there.
func dial(requests *os.File) (*link, error) {
	binary, err := reckontest.Binary()
	if err != nil {
		return nil, err
	}
	l := &link{child: exec.Command(binary, "drive")}
	l.child.Stderr = &l.stderr
	if requests != nil {
		l.child.ExtraFiles = []*os.File{requests}
	}
	input, err := l.child.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := l.child.StdoutPipe()
	if err != nil {
		return nil, err
	}
	l.connect(input.(*os.File), output.(*os.File))
	if err := l.child.Start(); err != nil {
		return nil, fmt.Errorf("reckon drive did not start: %w", err)
	}
	return l, nil
}

func (l *link) connect(input, output *os.File) {
	l.input, l.output = direct(input), bufio.NewReaderSize(direct(output), linkBuffer)
	l.pipe, _ = output.SyscallConn()
}

// exchange sends a line and waits for the next. The bubble's clock stands still meanwhile.
func (l *link) exchange(message any) (command, error) {
	l.turn.Lock()
	defer l.turn.Unlock()
	var next command
	if err := json.NewEncoder(l.input).Encode(message); err != nil {
		return next, err
	}
	line, err := l.output.ReadBytes('\n')
	if err != nil {
		return next, err
	}
	if err := json.Unmarshal(line, &next); err != nil || next.Bytes == 0 {
		return next, err
	}
	var body strings.Builder
	body.Grow(next.Bytes)
	for body.Len() < next.Bytes && err == nil {
		var part []byte
		part, err = l.output.Peek(min(next.Bytes-body.Len(), linkBuffer))
		body.Write(part)
		_, _ = l.output.Discard(len(part))
	}
	next.Body = body.String()
	return next, err
}

// ask is an exchange in the middle of a step. It waits in a system call, since a wait in Go's poller
// would let the run's other goroutines go first, or not, as timing had it.
func (l *link) ask(o op) (command, error) {
	_ = l.pipe.Control(func(file uintptr) { _ = syscall.SetNonblock(int(file), false) })
	defer l.pipe.Control(func(file uintptr) { _ = syscall.SetNonblock(int(file), true) })
	return l.exchange(reply{Ask: &o})
}

// close gives what the child wrote to its standard error.
func (l *link) close() string {
	l.closed.Do(func() {
		_ = l.child.Process.Kill()
		_ = l.child.Wait()
	})
	return l.stderr.String()
}
