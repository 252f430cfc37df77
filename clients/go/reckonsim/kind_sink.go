//go:build go1.26

package reckonsim

import (
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// kindSink learns a controller's kind from the logger that the builder gives it, which is the only
// place where that is kept.
type kindSink struct {
	next logr.Logger
	kind schema.GroupKind
}

func (s kindSink) Init(logr.RuntimeInfo)  {}
func (s kindSink) Enabled(level int) bool { return s.next.V(level).Enabled() }

func (s kindSink) Info(level int, message string, pairs ...any) {
	s.next.V(level).Info(message, pairs...)
}

func (s kindSink) Error(err error, message string, pairs ...any) {
	s.next.Error(err, message, pairs...)
}

func (s kindSink) WithName(name string) logr.LogSink {
	return kindSink{s.next.WithName(name), s.kind}
}

func (s kindSink) WithValues(pairs ...any) logr.LogSink {
	for index := 0; index+1 < len(pairs); index += 2 {
		switch pairs[index] {
		case "controllerGroup":
			s.kind.Group, _ = pairs[index+1].(string)
		case "controllerKind":
			s.kind.Kind, _ = pairs[index+1].(string)
		}
	}
	return kindSink{s.next.WithValues(pairs...), s.kind}
}
