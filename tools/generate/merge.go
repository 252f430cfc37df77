package main

import (
	"slices"
	"strings"
)

// entry is a line of the table, and the minor versions that have it.
type entry struct {
	owner  string // The type or resource that it is, or is a part of.
	text   string
	minors []string
}

// mergedTable holds the lines of several releases, each once.
type mergedTable []*entry

// add puts each line that is new after the one that comes before it in its own release.
func (m *mergedTable) add(minor string, lines []string) {
	next, owner := 0, ""
	for _, text := range lines {
		isPart := strings.HasPrefix(text, " ")
		if !isPart {
			words := strings.Fields(text)
			owner = words[1]
			if words[0] == "resource" {
				owner += " " + words[2]
			}
		}
		index := slices.IndexFunc(*m, func(e *entry) bool { return e.owner == owner && e.text == text })
		if index < 0 {
			index = next
			if !isPart {
				index = m.placeForOwner(owner, next)
			}
			*m = slices.Insert(*m, index, &entry{owner: owner, text: text})
		}
		(*m)[index].minors = append((*m)[index].minors, minor)
		next = index + 1
	}
}

// placeForOwner is before the owner's other lines, or else after all those of the last owner.
func (m mergedTable) placeForOwner(owner string, next int) int {
	if first := slices.IndexFunc(m, func(e *entry) bool { return e.owner == owner }); first >= 0 {
		return first
	}
	for next > 0 && next < len(m) && m[next].owner == m[next-1].owner {
		next++
	}
	return next
}

func (m mergedTable) lines(releases int) (lines []string) {
	for _, e := range m {
		if len(e.minors) == releases {
			lines = append(lines, e.text)
		} else {
			lines = append(lines, e.text+" in="+strings.Join(e.minors, ","))
		}
	}
	return lines
}
