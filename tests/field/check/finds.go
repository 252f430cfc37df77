//go:build !timed

package check

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"example.com/reckon/clients/go/reckonsim"
)

var (
	replays = flag.Int("replays", 1, "how often to replay each finding here, and again in new processes")
	replay  = flag.String("replay", "", "a log to replay in place of the search")
	finding = flag.String("finding", "", "the finding that -replay must give")
)

// Finds fails unless a search finds the bug, finds nothing else but the other bugs and the warnings
// of variants, and each finding replays exactly.
func Finds(t *testing.T, test reckonsim.Test, bug Bug, others ...Bug) {
	if *replay != "" {
		replayExactly(t, test, *replay, *finding)
		return
	}
	test.Logs = t.ArtifactDir()
	report := explore(t, test)
	t.Log("\n" + report.Text)
	if !slices.ContainsFunc(report.Findings, func(found reckonsim.Finding) bool { return found.Name == bug.Finding }) {
		t.Errorf("%s was not found", bug.Finding)
	}
	if budget := cmp.Or(os.Getenv("RECKON_SEEDS"), "1000"); strconv.Itoa(report.Schedules) != budget {
		t.Errorf("the search ran %d of %s schedules", report.Schedules, budget)
	}
	for _, found := range report.Findings {
		story := replayExactly(t, test, found.Log, found.Name)
		mayBeIntended := found.Variant != "" && found.Level == reckonsim.Warning
		if !mayBeIntended && !slices.ContainsFunc(append(others, bug), func(known Bug) bool {
			return known.Finding == found.Name && known.Intended == (found.Level == reckonsim.Warning) &&
				regexp.MustCompile(known.Story).MatchString(story)
		}) {
			t.Errorf("%s is not a known bug:\n%s", found.Name, story)
		}
		for range *replays - 1 {
			replayExactly(t, test, found.Log, found.Name)
		}
		for range *replays {
			again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-replay="+found.Log, "-finding="+found.Name)
			if output, err := again.CombinedOutput(); err != nil {
				t.Fatalf("in a new process: %v\n%s", err, output)
			}
		}
		t.Logf("replayed exactly: %s, %d times in this process and %[2]d in new ones", found.Name, *replays)
	}
}

func replayExactly(t *testing.T, test reckonsim.Test, log, name string) (story string) {
	t.Helper()
	test.Replay = log
	report := explore(t, test)
	if report.Divergence != "" ||
		!slices.ContainsFunc(report.Findings, func(found reckonsim.Finding) bool { return found.Name == name }) {
		t.Fatalf("the replay of %s is not the same:\n%s", name, report.Text)
	}
	return report.Text
}

func explore(t *testing.T, test reckonsim.Test) reckonsim.Report {
	t.Helper()
	report, err := test.Explore(t)
	if err != nil {
		t.Fatal(err)
	}
	return report
}
