//go:build go1.26

package reckonsim

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"example.com/reckon/clients/go/internal/overlay"
)

// searchVariable picks one of a test's searches, counted from 1, and has the others skipped.
const searchVariable = "RECKON_SEARCH"

// rerun is the command that runs one test or one Ginkgo spec alone, from any directory.
func rerun(t T, search int) string {
	tool := "go"
	if overlay.Active() {
		tool = "reckon"
	}
	directory, _ := os.Getwd()
	command := fmt.Sprintf("%s test -C %s -count=1", tool, shellWord(directory))
	if search > 1 {
		command = fmt.Sprintf("%s=%d %s", searchVariable, search, command)
	}
	selector := selectorOf(t)
	command += " -run " + shellWord(selector.run)
	if selector.focus != "" {
		command += " -ginkgo.focus " + shellWord(selector.focus)
	}
	return command
}

// testSelector has the patterns that pick one test, or one Ginkgo spec.
type testSelector struct{ run, focus string }

func selectorOf(t T) testSelector {
	if _, plain := t.(*testing.T); !plain {
		if suite := ginkgoSuite(); suite != "" {
			// Ginkgo matches the suite's description, a space, and the spec's text.
			return testSelector{"^" + suite + "$", " " + regexp.QuoteMeta(t.Name()) + "$"}
		}
	}
	levels := strings.Split(t.Name(), "/")
	for index, level := range levels {
		levels[index] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return testSelector{run: strings.Join(levels, "/")}
}

// arguments are those of the test binary.
func (s testSelector) arguments() []string {
	if s.focus == "" {
		return []string{"-test.run=" + s.run}
	}
	return []string{"-test.run=" + s.run, "-ginkgo.focus=" + s.focus}
}

// ginkgoSuite names the test function that is running Ginkgo's specs, if one is.
func ginkgoSuite() string {
	for _, each := range allGoroutines() {
		if !strings.Contains(each.stack, "/ginkgo/v2.RunSpecs(") {
			continue
		}
		for _, function := range each.functions() {
			if name := function[strings.LastIndex(function, ".")+1:]; strings.HasPrefix(name, "Test") {
				return name
			}
		}
	}
	return ""
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
