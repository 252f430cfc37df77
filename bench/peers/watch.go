package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Longer than any event, and short enough that every watcher's stays in the processor's cache.
const bufferBytes = 24 << 10

type delivered struct {
	// Changes is how many modifications each watcher saw: the same ones, in order.
	Changes int     `json:"changes"`
	Seconds float64 `json:"seconds"`
}

// A watcher reads only each event's type and resourceVersion, to leave the processors to the server.
type watcher struct {
	client   *http.Client
	config   *rest.Config
	versions []uint64 // The one that it started from, and then those that it saw.
}

func (w *watcher) open() (io.ReadCloser, error) {
	url := fmt.Sprintf("%s/apis/apps/v1/namespaces/default/deployments?watch=1&resourceVersion=%d",
		w.config.Host, w.versions[len(w.versions)-1])
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+w.config.BearerToken)
	response, err := w.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("watching: %s", response.Status), response.Body.Close())
	}
	return response.Body, nil
}

func versionOf(line []byte) (uint64, error) {
	// A capital is rare in the text, so searching for one is quickest.
	for found := true; found; {
		var before []byte
		before, line, found = bytes.Cut(line, []byte(`Version":"`))
		if bytes.HasSuffix(before, []byte(`"resource`)) {
			digits, _, _ := bytes.Cut(line, []byte(`"`))
			return strconv.ParseUint(string(digits), 10, 64)
		}
	}
	return 0, errors.New("an event has no resourceVersion")
}

// follow reads until a deletion. If the server ends the watch, as it may for a slow reader, it resumes.
func (w *watcher) follow(body io.ReadCloser) error {
	defer body.Close()
	lines := bufio.NewReaderSize(body, bufferBytes)
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			if body, err = w.open(); err == nil {
				err = w.follow(body)
			}
			return err
		}
		if err != nil || bytes.HasPrefix(line, []byte(`{"type":"DELETED"`)) {
			return err
		}
		if !bytes.HasPrefix(line, []byte(`{"type":"MODIFIED"`)) {
			return fmt.Errorf("an unexpected event: %.300s", line)
		}
		version, err := versionOf(line)
		if err != nil {
			return err
		}
		if last := w.versions[len(w.versions)-1]; version <= last {
			return fmt.Errorf("resourceVersion %d came after %d", version, last)
		}
		w.versions = append(w.versions, version)
	}
}

// measureWatchers prints an empty line once all are watching, and runs until all have seen a deletion.
func measureWatchers(kubeconfig string, count int, version uint64) (result delivered, err error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return result, err
	}
	tls, err := rest.TLSConfigFor(config)
	if err != nil {
		return result, err
	}
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: tls, DisableCompression: true}}
	watchers, ended := make([]watcher, count), make(chan error, count)
	for i := range watchers {
		watchers[i] = watcher{client, config, []uint64{version}}
		body, err := watchers[i].open()
		if err != nil {
			return result, err
		}
		go func() { ended <- watchers[i].follow(body) }()
	}
	fmt.Fprintln(os.Stdout)
	start := time.Now()
	for range watchers {
		if err := <-ended; err != nil {
			return result, err
		}
	}
	result = delivered{len(watchers[0].versions) - 1, time.Since(start).Seconds()}
	for _, each := range watchers {
		if !slices.Equal(each.versions, watchers[0].versions) {
			return result, errors.New("two watchers saw different events")
		}
	}
	return result, nil
}
