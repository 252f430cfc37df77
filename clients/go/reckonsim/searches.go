//go:build go1.26

package reckonsim

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

// searchID names a search, or a replay, by its test and its place there, counted from 1.
type searchID struct {
	Test   string
	Number int
}

// String is alike in all shards, and in no two packages.
func (id searchID) String() string {
	name := id.Test
	if build, ok := debug.ReadBuildInfo(); ok && build.Path != "" {
		name = strings.TrimSuffix(build.Path, ".test") + " " + name
	}
	if id.Number > 1 {
		return fmt.Sprintf("%s #%d", name, id.Number)
	}
	return name
}

// pastSearch is what Explore gave.
type pastSearch struct {
	ID          searchID
	Report      Report
	Text, Error string
}

func (s pastSearch) result() (Report, error) {
	if s.Error != "" {
		return Report{}, errors.New(s.Error)
	}
	s.Report.Text = s.Text
	return s.Report, nil
}

// pastSearches has those of each running test, by its name. Those tests cannot be parallel.
var pastSearches = map[string][]pastSearch{}

func nextSearch(t T) searchID {
	name := t.Name()
	if len(pastSearches[name]) == 0 {
		t.Cleanup(func() { delete(pastSearches, name) })
	}
	return searchID{name, len(pastSearches[name]) + 1}
}

func rememberSearch(id searchID, report Report, err error) {
	past := pastSearch{ID: id, Report: report, Text: report.Text}
	if err != nil {
		past.Error = err.Error()
	}
	pastSearches[id.Test] = append(pastSearches[id.Test], past)
}

// earlierSearches are those of its test, and of the tests that this is a subtest of.
func earlierSearches() (earlier []pastSearch) {
	for _, each := range pastSearches {
		earlier = append(earlier, each...)
	}
	return earlier
}
