package current

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"example.com/reckon/clients/go/reckonsim"
)

// specsVariable lets the specs run. They fail on purpose, so only TestGinkgo's child runs them.
const specsVariable = "RUN_FAILING_SPECS"

func TestSpecs(t *testing.T) {
	if os.Getenv(specsVariable) != "" {
		RunSpecs(t, "Children")
	}
}

var _ = Describe("A parent's child", func() {
	It("is made once (under lag)", func() {
		reckonsim.Test{ScenarioText: twoParents + "faults: [lag, early-step]", StopAtFirst: true, Setup: oneChild}.Run(GinkgoT())
	})
	It("is made once", func() {
		reckonsim.Test{ScenarioText: twoParents + "faults: [throttle]", Seeds: 5, Setup: oneChild}.Run(GinkgoT())
	})
})

func TestGinkgo(t *testing.T) {
	// The printed command's own arguments go to this binary, which saves building it again.
	run := func(variables, arguments string) string {
		command := exec.Command("sh", "-c", variables+` "$0" -ginkgo.no-color `+strings.Replace(arguments, "-run", "-test.run", 1), os.Args[0])
		command.Env = append(os.Environ(), specsVariable+"=1", "TMPDIR="+t.TempDir())
		output, _ := command.CombinedOutput()
		return string(output)
	}
	searched := run("", "-run TestSpecs")
	printed := regexp.MustCompile(`replay: (RECKON_REPLAY=\S+) \w+ test -C \S+ -count=1 (.*)`).FindStringSubmatch(searched)
	if printed == nil || !strings.Contains(searched, "1 Passed | 1 Failed") {
		t.Fatal(searched)
	}
	replayed := run(printed[1], printed[2])
	for _, word := range []string{"FOUND END/secrets/extra", "events are as in the log", "Ran 1 of 2 Specs"} {
		if !strings.Contains(replayed, word) {
			t.Errorf("want %q in:\n%s", word, replayed)
		}
	}
}
