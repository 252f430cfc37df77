package main

import (
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const gatesFormat = `# Each feature gate's default in each release: on, off, always or never if it is locked, and - if it is absent.
`

var (
	gateName = regexp.MustCompile(`(?m)^- name: `)
	gateStep = regexp.MustCompile(`default: (\w+)\s+lockToDefault: (\w+)[^"]*"1\.(\d+)"`)
	states   = map[string]string{"true false": "on", "false false": "off", "true true": "always", "false true": "never"}
)

// readGates reads the list that Kubernetes keeps of its gates and of when each one changed.
func readGates(r release) map[string]string {
	var download struct{ Dir string }
	readJSON(&download, "go", "mod", "download", "-json", "k8s.io/kubernetes@"+r.version)
	text, err := os.ReadFile(filepath.Join(download.Dir, "test/compatibility_lifecycle/reference/versioned_feature_list.yaml"))
	if err != nil {
		log.Fatal(err)
	}
	gates := map[string]string{}
	for _, gate := range gateName.Split(string(text), -1)[1:] {
		name, _, _ := strings.Cut(gate, "\n")
		for _, step := range gateStep.FindAllStringSubmatch(gate, -1) {
			if minor := step[3]; len(minor) < len(r.minor()) || minor <= r.minor() {
				gates[name] = states[step[1]+" "+step[2]]
			}
		}
	}
	return gates
}

func gateLines(releases []release) []string {
	head := words{"releases"}
	rows := map[string]words{}
	for column, r := range releases {
		head = append(head, r.version)
		for name, state := range readGates(r) {
			if rows[name] == nil {
				rows[name] = append(words{name}, slices.Repeat([]string{"-"}, len(releases))...)
			}
			rows[name][column+1] = state
		}
	}
	lines := []string{head.String()}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		lines = append(lines, rows[name].String())
	}
	return lines
}
