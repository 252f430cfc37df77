// Generator is the Go half of `reckon init`, which holds its source and builds it with the user's
// toolchain. It reads a project's code, and says what to write. It changes nothing in the project.
//
//	generator REQUEST.json >RESULT.json
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
)

// request is what reckon has found in the project's manifests. Paths in the project are relative to Root.
type request struct {
	Root string
	// Directory is where the test goes.
	Directory string
	// Scratch is an empty directory for the generator's own files.
	Scratch string
	// Client is the directory of reckon's Go client. If ClientCopy is set, it will be copied there.
	Client, ClientCopy string
	OwnModule          bool

	Manifests []string
	// Deployment is the file that the manager's Arguments and Environment come from.
	Deployment  string
	Arguments   []string
	Environment map[string]string
	// UnknownVariables come from Secrets and ConfigMaps.
	UnknownVariables []string
}

type result struct {
	// Files are new, and Edits are the next text of go.mod and go.sum. Both are by path.
	Files map[string]string `json:"files"`
	Edits map[string]string `json:"edits"`
	// UsesCopy says that go.mod names the request's ClientCopy.
	UsesCopy bool     `json:"usesCopy"`
	Notes    []string `json:"notes"`
}

func main() {
	var answer any
	answer, err := run(os.Args[1])
	if err != nil {
		answer = map[string]string{"error": err.Error()}
	}
	if err := json.NewEncoder(os.Stdout).Encode(answer); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(requestFile string) (*result, error) {
	text, err := os.ReadFile(requestFile)
	if err != nil {
		return nil, err
	}
	var asked request
	if err := json.Unmarshal(text, &asked); err != nil {
		return nil, err
	}
	module, err := draftModule(asked)
	if err != nil {
		return nil, err
	}
	out := &result{Files: map[string]string{}, Edits: map[string]string{}}
	testFile := path.Join(asked.Directory, "simulation_test.go")
	test, err := os.ReadFile(filepath.Join(asked.Root, testFile))
	if err != nil {
		program, err := loadProgram(module)
		if err != nil {
			return nil, err
		}
		if test, err = writeTest(asked, program); err != nil {
			return nil, err
		}
	}
	out.Files[testFile] = string(test)
	return out, module.addClient(test, out)
}
