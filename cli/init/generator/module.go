// Adding reckon's client to a module, without raising any version that the project asks for.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const (
	clientModule      = "example.com/reckon/clients/go"
	simulator         = clientModule + "/reckonsim"
	controllerRuntime = "sigs.k8s.io/controller-runtime"
)

type moduleVersion struct{ Path, Version string }

// goMod is what `go mod edit -json` prints.
type goMod struct {
	Module  moduleVersion
	Go      string
	Require []moduleVersion
	Replace []struct{ Old, New moduleVersion }
}

func (m goMod) version(module string) string {
	for _, each := range m.Require {
		if each.Path == module {
			return each.Version
		}
	}
	return ""
}

func (m goMod) replacement(module string) string {
	for _, each := range m.Replace {
		if each.Old.Path == module {
			return each.New.Path
		}
	}
	return ""
}

// module is the project's. The go command works on a draft of its go.mod and go.sum.
type module struct {
	request
	goMod
	draft string
}

var progress = regexp.MustCompile(`(?m)^go: (downloading|finding|found) .*$`)

func runGo(directory string, arguments ...string) ([]byte, error) {
	command := exec.Command("go", arguments...)
	command.Dir = directory
	// A workspace allows no -modfile, and the project's CI has none.
	command.Env = append(os.Environ(), "GOWORK=off")
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("`go %s` failed: %s", arguments[0], strings.Join(strings.Fields(progress.ReplaceAllString(complaint.String(), "")), " "))
	}
	return output, nil
}

func readGoMod(file string) (parsed goMod, err error) {
	text, err := runGo(filepath.Dir(file), "mod", "edit", "-json", file)
	if err != nil {
		return parsed, err
	}
	return parsed, json.Unmarshal(text, &parsed)
}

// copyModuleFiles copies go.mod, and go.sum if there is one.
func copyModuleFiles(from, to string) error {
	err := os.MkdirAll(to, 0o700)
	for _, name := range []string{"go.mod", "go.sum"} {
		if text, readErr := os.ReadFile(filepath.Join(from, name)); !os.IsNotExist(readErr) {
			err = errors.Join(err, readErr, os.WriteFile(filepath.Join(to, name), text, 0o600))
		}
	}
	return err
}

func draftModule(asked request) (*module, error) {
	parsed, err := readGoMod(filepath.Join(asked.Root, "go.mod"))
	if err != nil {
		return nil, err
	}
	if parsed.version(controllerRuntime) == "" {
		return nil, errors.New("go.mod does not require controller-runtime. For a client-go controller, " +
			"write the test as docs/go-surroundings.md shows")
	}
	directory := filepath.Join(asked.Scratch, "draft")
	return &module{asked, parsed, filepath.Join(directory, "go.mod")}, copyModuleFiles(asked.Root, directory)
}

// list also adds to the draft whatever the packages need. Unlike `go mod tidy`, it removes nothing.
func (m *module) list(arguments ...string) ([]byte, error) {
	return runGo(m.Root, append([]string{"list", "-mod=mod", "-modfile=" + m.draft, "-buildvcs=false", "-deps"}, arguments...)...)
}

// addClient adds the dependency to the project's module if that changes nothing else, and
// otherwise gives the test a module of its own.
func (m *module) addClient(test []byte, out *result) error {
	if own, err := readGoMod(filepath.Join(m.Root, m.Directory, "go.mod")); err == nil {
		out.UsesCopy = m.ClientCopy != "" && own.replacement(clientModule) == m.clientFrom(m.Directory)
		return nil
	}
	if m.version(clientModule) != "" {
		out.UsesCopy = m.ClientCopy != "" && m.replacement(clientModule) == m.clientFrom(".")
		if m.ClientCopy == "" && m.replacement(clientModule) != m.Client {
			out.Notes = append(out.Notes, "go.mod already says where reckon's client comes from, so --client was not used")
		}
		return nil
	}
	out.UsesCopy = m.ClientCopy != ""
	if m.OwnModule {
		return m.makeOwnModule(test, out)
	}
	obstacle, err := m.addToDraft(test)
	if err != nil {
		return err
	}
	if obstacle != "" {
		out.Notes = append(out.Notes, "the test has a module of its own, since "+obstacle)
		return m.makeOwnModule(test, out)
	}
	return m.finish(m.draft, ".", out.Edits)
}

// addToDraft gives the reason, if there is one, why the project's module must be left alone.
func (m *module) addToDraft(test []byte) (obstacle string, err error) {
	if _, err := os.Stat(filepath.Join(m.Root, "vendor", "modules.txt")); err == nil {
		return "yours is vendored", nil
	}
	// An image's build copies go.mod alone at first, and fails if that names a directory.
	if dockerfile, _ := os.ReadFile(filepath.Join(m.Root, "Dockerfile")); bytes.Contains(dockerfile, []byte("go mod download")) {
		return "the Dockerfile's `go mod download` would not find reckon's client", nil
	}
	if m.predatesClient() {
		return "reckon would raise your controller-runtime " + m.version(controllerRuntime), nil
	}
	if _, err := runGo(m.Root, "mod", "edit", "-require="+clientModule+"@v0.0.0", "-replace="+clientModule+"="+m.Client, m.draft); err != nil {
		return "", err
	}
	if _, err := m.list(simulator); err != nil {
		return "", err
	}
	// go.mod must list the client's own dependencies once the project imports it, so Go is shown the test.
	draftTest, overlay := filepath.Join(m.Scratch, "draft_test.go"), filepath.Join(m.Scratch, "overlay.json")
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(m.Root, m.Directory, "simulation_test.go"): draftTest}})
	if err := errors.Join(err, os.WriteFile(draftTest, test, 0o600), os.WriteFile(overlay, replace, 0o600)); err != nil {
		return "", err
	}
	// A new project may have no go.sum yet.
	if _, err := m.list("-e", "-test", "-overlay="+overlay, "./..."); err != nil {
		return "", err
	}
	after, err := readGoMod(m.draft)
	if err != nil {
		return "", err
	}
	for _, before := range m.Require {
		if now := after.version(before.Path); now != before.Version {
			return fmt.Sprintf("yours would have %s raised from %s to %s", before.Path, before.Version, now), nil
		}
	}
	if version.Lang("go"+after.Go) != version.Lang("go"+m.Go) {
		return fmt.Sprintf("yours would have Go raised from %s to %s", m.Go, after.Go), nil
	}
	return "", nil
}

// predatesClient says whether the project's controller-runtime is older than any that reckon works with.
func (m *module) predatesClient() bool {
	rest, isZero := strings.CutPrefix(m.version(controllerRuntime), "v0.")
	minor, _, _ := strings.Cut(rest, ".")
	number, _ := strconv.Atoi(minor)
	return isZero && number < 21
}

func (m *module) makeOwnModule(test []byte, out *result) error {
	directory := filepath.Join(m.Scratch, "own")
	file := filepath.Join(directory, "go.mod")
	// Within the project's path, so that it may import internal packages.
	header := fmt.Sprintf("module %s\n\ngo %s\n", path.Join(m.Module.Path, m.Directory), m.Go)
	if err := errors.Join(copyModuleFiles(m.Root, directory), os.WriteFile(file, []byte(header), 0o600),
		os.WriteFile(filepath.Join(directory, "simulation_test.go"), test, 0o600)); err != nil {
		return err
	}
	edit := []string{"mod", "edit", "-require=" + clientModule + "@v0.0.0", "-replace=" + clientModule + "=" + m.Client,
		"-require=" + m.Module.Path + "@" + lowestVersion(m.Module.Path), "-replace=" + m.Module.Path + "=" + m.Root}
	// These are absolute while the module is a draft.
	relative := []string{"mod", "edit", "-replace=" + m.Module.Path + "=" + relativePath(m.Directory, ".")}
	for _, each := range m.Replace {
		old := strings.TrimSuffix(each.Old.Path+"@"+each.Old.Version, "@")
		switch {
		case m.predatesClient() && (strings.HasPrefix(old, "k8s.io/") || each.Old.Path == controllerRuntime):
			// It would hold back a library that has to rise.
		case strings.HasPrefix(each.New.Path, "."):
			edit = append(edit, "-replace="+old+"="+filepath.Join(m.Root, each.New.Path))
			relative = append(relative, "-replace="+old+"="+relativePath(m.Directory, each.New.Path))
		default:
			edit = append(edit, "-replace="+old+"="+strings.TrimSuffix(each.New.Path+"@"+each.New.Version, "@"))
		}
	}
	for _, arguments := range [][]string{edit, {"list", "-mod=mod", "-buildvcs=false", "-deps", "-test", "."}, relative} {
		if _, err := runGo(directory, arguments...); err != nil {
			return err
		}
	}
	return m.finish(file, m.Directory, out.Files)
}

// finish points a draft at the client's lasting place, and gives it and its go.sum as files of `directory`.
func (m *module) finish(draft, directory string, files map[string]string) error {
	if _, err := runGo(m.Root, "mod", "edit", "-replace="+clientModule+"="+m.clientFrom(directory), draft); err != nil {
		return err
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(filepath.Dir(draft), name))
		if err != nil {
			return err
		}
		files[path.Join(directory, name)] = string(text)
	}
	return nil
}

// clientFrom is how a go.mod in that directory names the client.
func (m *module) clientFrom(directory string) string {
	if m.ClientCopy == "" {
		return m.Client
	}
	return relativePath(directory, m.ClientCopy)
}

// relativePath starts with "./" or "../", as a replacement must. Both paths are in the project.
func relativePath(from, to string) string {
	relative, _ := filepath.Rel(from, to)
	if strings.HasPrefix(relative, "..") {
		return relative
	}
	return "./" + relative
}

// lowestVersion is the first that a module's path allows.
func lowestVersion(module string) string {
	if last := path.Base(module); majorVersion.MatchString(last) {
		return last + ".0.0"
	}
	return "v0.0.0"
}
