package reckontest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"example.com/reckon/clients/go/internal/kustomize"
)

// Chart is a Helm chart with the options of its installation. It needs helm on the PATH. A chart
// that needs no options can be named by its path alone.
type Chart struct {
	// Path is the chart's directory or archive.
	Path string `json:"chart"`
	// Release is the chart's own name by default.
	Release string `json:"release,omitempty"`
	// Namespace is "default" by default.
	Namespace string `json:"namespace,omitempty"`
	// ValueFiles are as for `helm --values`.
	ValueFiles []string `json:"valueFiles,omitempty"`
	// Values override those files. They are nested, as in values.yaml.
	Values map[string]any `json:"values,omitempty"`
}

// String gives the chart as an entry of Manifests. It panics if Values cannot be written as JSON.
func (c Chart) String() string {
	text, err := json.Marshal(c)
	if err != nil {
		panic(fmt.Sprintf("reckon: the values of the chart %s: %v", c.Path, err))
	}
	return string(text)
}

// withKustomizeRendered replaces each kustomize directory by a file in scratch that holds its objects.
func withKustomizeRendered(manifests []string, scratch string) ([]string, error) {
	var paths []string
	for index, path := range manifests {
		if kustomize.IsDirectory(path) {
			text, err := kustomize.Build(path)
			if err != nil {
				return nil, fmt.Errorf("%s: kustomize failed: %w", path, err)
			}
			path = filepath.Join(scratch, fmt.Sprintf("%d-%s.yaml", index+1, filepath.Base(path)))
			if err := os.WriteFile(path, text, 0o600); err != nil {
				return nil, err
			}
		}
		paths = append(paths, path)
	}
	return paths, nil
}
