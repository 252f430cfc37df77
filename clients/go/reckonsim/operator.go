//go:build go1.26

package reckonsim

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
)

// Operator is a further process beside the test's own. It crashes apart from the others, and
// serves its own webhooks.
type Operator struct {
	// Name is its name in stories, and its field manager. Its controllers appear as "backup/schedule".
	Name string
	// Trusted makes it part of the surroundings, such as a stand-in for cert-manager. It suffers
	// no faults, and no check holds its writes against it.
	Trusted bool

	// These are as in Test. The webhooks in Manifests are this operator's, and Scheme is the test's
	// by default.
	Scheme    *runtime.Scheme
	Manifests []string
	Setup     func(ctrl.Manager) error
	Options   func() ctrl.Options
	Main      func(context.Context, *rest.Config) error
}

// mainOperator names the operator that a Test's own fields describe.
const mainOperator = "operator"

// program is what a process runs: an operator, or a second replica of it that is not the leader.
// The latter serves the webhooks and never crashes, so a fault in the first does not refuse the
// user's steps.
type program struct {
	Operator
	webhooks bool
}

func (p program) name() string {
	switch {
	case !p.webhooks:
		return p.Name
	case p.Name == mainOperator:
		return "webhooks"
	default:
		return p.Name + "-webhooks"
	}
}

// actor tells a controller from another operator's of the same name.
func (p program) actor(controller string) string {
	if p.Name == mainOperator {
		return controller
	}
	return p.Name + "/" + controller
}

// userAgent decides the field manager, so it must not be the name of the test binary, which differs
// under a debugger.
func (p program) userAgent() string {
	if p.Name == mainOperator {
		return "manager"
	}
	return p.Name
}

func (test Test) programs() ([]program, error) {
	operators := test.Operators
	if test.Setup != nil || test.Main != nil {
		own := Operator{Name: mainOperator, Setup: test.Setup, Options: test.Options, Main: test.Main}
		operators = append([]Operator{own}, operators...)
	}
	if len(operators) == 0 {
		return nil, errors.New("the test has no Setup, Main or Operators")
	}
	var programs []program
	for _, operator := range operators {
		if operator.Name == "" {
			return nil, errors.New("each of Operators needs a Name")
		}
		if (operator.Setup == nil) == (operator.Main == nil) {
			return nil, fmt.Errorf("%s needs either Setup or Main", operator.Name)
		}
		operator.Scheme = cmp.Or(operator.Scheme, test.Scheme)
		programs = append(programs, program{Operator: operator})
		if operator.Setup != nil {
			programs = append(programs, program{Operator: operator, webhooks: true})
		}
	}
	taken := map[string]bool{}
	for _, each := range programs {
		if taken[each.name()] {
			return nil, fmt.Errorf("two processes are named %q: give one of Operators another Name", each.name())
		}
		taken[each.name()] = true
	}
	return programs, nil
}
