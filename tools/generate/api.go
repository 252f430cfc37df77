package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// resource is an entry of discovery. A subresource is named "parent/name".
type resource struct {
	Name, SingularName, Group, Version, Kind string
	Namespaced                               bool
	Verbs, ShortNames, Categories            []string
}

type resourceList struct {
	GroupVersion string
	Resources    []resource
}

// schema holds the facts that only OpenAPI has.
type schema struct {
	Properties    map[string]*schema
	Items         *schema
	Values        *schema `json:"additionalProperties"`
	Required      []string
	Enum          []string
	Default       json.RawMessage
	Kinds         []struct{ Group, Version, Kind string } `json:"x-kubernetes-group-version-kind"`
	ListType      string                                  `json:"x-kubernetes-list-type"`
	ListMapKeys   []string                                `json:"x-kubernetes-list-map-keys"`
	MapType       string                                  `json:"x-kubernetes-map-type"`
	PatchStrategy string                                  `json:"x-kubernetes-patch-strategy"`
	PatchMergeKey string                                  `json:"x-kubernetes-patch-merge-key"`
}

// leaf is the schema of what the innermost list or map holds.
func (s *schema) leaf() *schema {
	if inner := cmp.Or(s.Items, s.Values); inner != nil {
		return inner.leaf()
	}
	return s
}

// api is what the reference says about itself.
type api struct {
	lists   []resourceList // In the order of discovery.
	schemas map[string]*schema
}

func readAPI(server release) *api {
	var discovery struct {
		Groups []struct {
			Versions []struct{ GroupVersion string }
		}
	}
	server.get("/apis", &discovery)
	paths := []string{"/api/v1"}
	for _, group := range discovery.Groups {
		for _, version := range group.Versions {
			paths = append(paths, "/apis/"+version.GroupVersion)
		}
	}
	result := &api{schemas: map[string]*schema{}}
	known := map[string]bool{} // Groups and plurals.
	for _, versionPath := range paths {
		var list resourceList
		server.get(versionPath, &list)
		// A beta version is of use only for a kind that has no better one.
		name := func(r resource) string {
			plural, _, _ := strings.Cut(r.Name, "/")
			return path.Join(path.Dir(list.GroupVersion), plural)
		}
		if strings.Contains(list.GroupVersion, "beta") {
			list.Resources = slices.DeleteFunc(list.Resources, func(r resource) bool { return known[name(r)] })
		}
		for _, r := range list.Resources {
			known[name(r)] = true
		}
		result.lists = append(result.lists, list)
		var document struct {
			Components struct{ Schemas map[string]*schema }
		}
		server.get("/openapi/v3"+versionPath, &document)
		maps.Copy(result.schemas, document.Components.Schemas)
	}
	return result
}

// serves says whether a kind is that of a resource, or is in no beta version.
func (a *api) serves(s *schema) bool {
	kind := s.Kinds[0]
	return len(s.Kinds) > 1 || !strings.Contains(kind.Version, "beta") || slices.ContainsFunc(a.lists, func(list resourceList) bool {
		return list.GroupVersion == path.Join(kind.Group, kind.Version) &&
			slices.ContainsFunc(list.Resources, func(r resource) bool { return r.Kind == kind.Kind })
	})
}

func (a *api) resourceLines() (lines []string) {
	for _, list := range a.lists {
		// In order of name, subresources follow their parent.
		slices.SortFunc(list.Resources, func(x, y resource) int { return cmp.Compare(x.Name, y.Name) })
		for _, r := range list.Resources {
			apiVersion := cmp.Or(path.Join(r.Group, r.Version), list.GroupVersion)
			verbs := strings.Join(r.Verbs, ",")
			if _, name, found := strings.Cut(r.Name, "/"); found {
				lines = append(lines, "  "+words{name, apiVersion, r.Kind, verbs}.String())
				continue
			}
			line := words{"resource", r.Name, apiVersion, r.Kind, verbs}
			line.option("singular", r.SingularName)
			line.flag("namespaced", r.Namespaced)
			line.option("short", r.ShortNames...)
			line.option("categories", r.Categories...)
			lines = append(lines, line.String())
		}
	}
	return lines
}
