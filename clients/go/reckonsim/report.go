//go:build go1.26

package reckonsim

import "slices"

// The levels of a Finding.
const (
	// Failure is what no correct operator does.
	Failure = "failure"
	// Warning is what may be intended. It fails only a Strict test.
	Warning = "warning"
)

// Report is the result of a search or a replay.
type Report struct {
	// Text is all of it in words, with the story of each finding.
	Text string `json:"-"`
	// Passed is the verdict that Run gives.
	Passed bool `json:"passed"`
	// Findings has both failures and warnings.
	Findings []Finding `json:"findings"`
	// Schedules is how many were tried.
	Schedules int `json:"schedules"`
	// Notes say what was left out or could not be seen.
	Notes []string `json:"notes"`

	// Coverage is what a search tested.
	Coverage Coverage `json:"coverage"`
	// Fired counts a search's faults by kind.
	Fired map[string]int `json:"fired"`
	// KeptLog is the log of the seed that Keep, RECKON_KEEP or RECKON_SEED names.
	KeptLog string `json:"keptLog"`
	// Interrupted says that a signal, or the test's timeout, ended a search before its budget.
	Interrupted bool `json:"interrupted"`

	// Divergence is the first difference between a strict replay and its log.
	Divergence string `json:"divergence"`
	// Harmless says that the replay differed, but came to the same finding and the same objects.
	Harmless bool `json:"harmless"`
	// Unfired are the log's choices that a replay never came to. It then tries them at the actions
	// most like their own, and does not pass if there are none.
	Unfired []Choice `json:"unfired"`
	// Events is how many a replay logged.
	Events int `json:"events"`
}

// Finding is one way in which the operator breaks, or may.
type Finding struct {
	// Name starts with that of the check: "LEAK/configmaps".
	Name string `json:"name"`
	// Level is Failure or Warning.
	Level   string `json:"level"`
	Message string `json:"message"`
	// Event is its place in the log, which a story writes as @43.
	Event uint64 `json:"event"`

	// These say what it is about, and are empty where they do not apply.
	Kind   string `json:"kind"`
	Object string `json:"object"` // As "namespace/name".
	Field  string `json:"field"`
	Actor  string `json:"actor"`

	// The rest is given only by a search.

	// Waivers are the entries for the scenario's `waive`, as YAML, that accept just this finding.
	Waivers []string `json:"waivers"`
	// Also has what the other checks saw of the same cause.
	Also []Finding `json:"also"`
	// Choices are the departures from the fault-free run that bring it on.
	Choices []Choice `json:"choices"`
	Story   string   `json:"story"`
	Seed    uint64   `json:"seed"`
	Log     string   `json:"log"`
	// Schedules is how many showed it.
	Schedules int `json:"schedules"`
	// Variant is the kind of variant that shows it, such as "drift", or empty for the scenario itself.
	Variant string `json:"variant"`
	// Scenario is the smallest scenario that shows it, as YAML, or empty.
	Scenario string `json:"scenario"`
	// Reproduced says that a second run had the same events as the log, or differed harmlessly.
	// The order of a JSON patch, and the host's name in an Event or a Lease, are no difference.
	Reproduced bool `json:"reproduced"`
}

// Choice is a fault or a delay.
type Choice struct {
	// Kind is as in a scenario's `faults`: "lost-answer".
	Kind string `json:"kind"`
	// At is the action that it strikes.
	At string `json:"at"`
}

// Coverage is what a search tried, and what it left unjudged.
type Coverage struct {
	// Tried is how many single faults fired, of the Possible ones in the fault-free run.
	Tried    int `json:"tried"`
	Possible int `json:"possible"`
	// Steps has the same for the operator's start, and then for each of the scenario's steps.
	Steps []StepCoverage `json:"steps"`
	// Combinations is how many schedules were no single fault.
	Combinations int `json:"combinations"`
	// Skipped are the checks that were left out.
	Skipped []SkippedCheck `json:"skipped"`
	// Noise names the fields that differ between fault-free runs, and so were not compared.
	Noise []string `json:"noise"`
	// Unmatched names the scenario's waivers, paths and assertions that matched nothing.
	Unmatched []string `json:"unmatched"`
	// Variants counts what was derived from the scenario, by kind.
	Variants []VariantCoverage `json:"variants"`
	// Fields says what came of editing each field of the custom resources.
	Fields []FieldCoverage `json:"fields"`
	// ServiceAccounts are those that the operators ran as. It is empty if RBAC was not checked.
	ServiceAccounts []string `json:"serviceAccounts"`
	// UnusedPermissions are what their roles grant, and no request needed.
	UnusedPermissions []string `json:"unusedPermissions"`
}

// VariantCoverage counts the variants of one kind.
type VariantCoverage struct {
	// Kind is as in a scenario's `variants`: "recreate".
	Kind     string `json:"kind"`
	Tried    int    `json:"tried"`
	Possible int    `json:"possible"`
	// Refused is how many of those tried had their first step refused, or changed nothing by it.
	Refused int `json:"refused"`
	// Schedules is how many of the search's ran them.
	Schedules int `json:"schedules"`
}

// FieldCoverage is what came of editing one field.
type FieldCoverage struct {
	Kind  string `json:"kind"`
	Field string `json:"field"`
	// Outcome is "effect", "no-effect", "unknown", "refused" or "untried".
	Outcome string `json:"outcome"`
}

// StepCoverage counts the single faults of one step.
type StepCoverage struct {
	// Step counts from 1. The operator's start is 0.
	Step        int    `json:"step"`
	Description string `json:"description"`
	Tried       int    `json:"tried"`
	Possible    int    `json:"possible"`
}

// SkippedCheck is a check that some runs left out.
type SkippedCheck struct {
	Check string `json:"check"`
	// Object is empty if it was left out for all.
	Object string `json:"object"`
	Reason string `json:"reason"`
	Runs   int    `json:"runs"`
}

// Failures are the findings that fail any test.
func (r Report) Failures() []Finding { return r.findingsOf(Failure) }

// Warnings are the findings that fail only a Strict test.
func (r Report) Warnings() []Finding { return r.findingsOf(Warning) }

func (r Report) findingsOf(level string) []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(each Finding) bool { return each.Level != level })
}
