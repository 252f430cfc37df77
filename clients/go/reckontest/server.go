package reckontest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// patience bounds a start or a stop, each of which takes milliseconds.
const patience = time.Minute

// server is a `reckon serve` process.
type server struct {
	command *exec.Cmd
	exited  chan struct{}
	// These may be read once exited is closed.
	output bytes.Buffer
	err    error
}

// startServer returns once the command has written its kubeconfig.
func startServer(command *exec.Cmd, kubeconfig string) (*server, error) {
	s := &server{command: command, exited: make(chan struct{})}
	command.Stdout, command.Stderr = &s.output, &s.output
	command.SysProcAttr = endWithParent()
	started := make(chan error)
	go func() {
		// To the kernel, the parent is this thread.
		runtime.LockOSThread()
		defer close(s.exited)
		err := command.Start()
		started <- err
		if err == nil {
			s.err = command.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("reckon serve did not start: %w", err)
	}
	timeout := time.After(patience)
	for {
		if _, err := os.Stat(kubeconfig); err == nil {
			return s, nil
		}
		select {
		case <-s.exited:
			return nil, fmt.Errorf("reckon serve did not start (%v):\n%s", s.err, &s.output)
		case <-timeout:
			return nil, errors.Join(fmt.Errorf("reckon serve was not ready in %v", patience), s.stop())
		case <-time.After(time.Millisecond):
		}
	}
}

// stop reports a server that crashed earlier, or does not end cleanly now.
func (s *server) stop() error {
	_ = s.command.Process.Signal(syscall.SIGTERM)
	kill := time.AfterFunc(patience, func() { _ = s.command.Process.Kill() })
	defer kill.Stop()
	<-s.exited
	if s.err != nil {
		return fmt.Errorf("reckon serve failed (%w):\n%s", s.err, &s.output)
	}
	return nil
}
