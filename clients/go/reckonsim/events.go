//go:build go1.26

package reckonsim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// eventsPath has the API group, and the Event's name if there is one.
var eventsPath = regexp.MustCompile(`^/(api|apis/events\.k8s\.io)/v1/namespaces/[^/]+/events(/[^/]+)?$`)

// sentEvent is an Event that the process's recorder has asked to create.
type sentEvent struct {
	body   []byte
	object client.Object
}

// adaptEvent fits a request of client-go's event recorders to virtual time. It gives an answer if
// the caller is not to wait for reckon's.
func (p *process) adaptEvent(o *op, request *http.Request) *http.Response {
	match := eventsPath.FindStringSubmatch(request.URL.Path)
	switch {
	case match == nil:
	case o.Method == http.MethodPost:
		p.nameEvent(o, request.URL.Path)
	case o.Method == http.MethodPatch && match[1] != "api":
		return p.patchSeries(*o, request)
	}
	return nil
}

// nameEvent keeps the Events of one instant apart. A recorder names them by the nanosecond, which
// on a real clock never repeats.
func (p *process) nameEvent(o *op, collection string) {
	decoded, kind, err := scheme.Codecs.UniversalDeserializer().Decode(o.Body64, nil, nil)
	event, ok := decoded.(client.Object)
	if err != nil || !ok {
		return
	}
	event.GetObjectKind().SetGroupVersionKind(*kind)
	name := event.GetName()
	dot := strings.LastIndex(name, ".") + 1
	nanos, err := strconv.ParseInt(name[dot:], 16, 64)
	if err != nil {
		return
	}
	p.awaitIdle(o.lane, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		for {
			path := collection + "/" + event.GetName()
			if earlier, taken := p.events[path]; !taken || bytes.Equal(earlier.body, o.Body64) {
				p.events[path] = sentEvent{o.Body64, event}
				return
			}
			nanos++
			event.SetName(fmt.Sprintf("%s%x", name[:dot], nanos))
		}
	})
	if event.GetName() != name {
		o.Body64, _ = json.Marshal(event)
		o.Headers = o.Headers.Clone()
		o.Headers.Set("Content-Type", "application/json")
	}
}

// patchSeries sends the patch, but answers it at once. The recorder holds a mutex meanwhile, and a
// plain synctest bubble does not take a wait for that as idle.
func (p *process) patchSeries(o op, request *http.Request) *http.Response {
	p.mu.Lock()
	sent, known := p.events[request.URL.Path]
	p.mu.Unlock()
	if !known {
		return nil
	}
	patched := sent.object.DeepCopyObject()
	if json.Unmarshal(o.Body64, patched) != nil {
		return nil
	}
	o.ID = p.newID()
	p.tell(o)
	body, _ := json.Marshal(patched)
	return responseTo(request, command{Status: http.StatusOK, Headers: http.Header{"Content-Type": {"application/json"}}, Body: string(body)})
}
