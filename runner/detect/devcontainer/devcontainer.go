// Package devcontainer reads devcontainer.json and its Compose files. It takes only the keys of definition:
// none that widens the sandbox, and none that runs outside it.
package devcontainer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/surehand-dev/surehand/runner/detect/compose"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// maxBrackets bounds how deep the parser recurses.
const maxBrackets = 5000

type definition struct {
	Image string
	Build struct{ Dockerfile, Context, Target string }
	// DockerFile and Context are the older spelling.
	DockerFile, Context string

	DockerComposeFile paths
	Service           string
	RunServices       []string

	Features                map[string]options
	ContainerEnv, RemoteEnv map[string]scalar

	OnCreateCommand, UpdateContentCommand, PostCreateCommand commands
}

// neverTaken are the keys that are named as passed over, with the reason.
var neverTaken = map[string]string{
	"initializeCommand": "it runs outside the sandbox",
	"postStartCommand":  "it is for a person's session",
	"postAttachCommand": "it is for a person's session",
	"runArgs":           "it could widen the sandbox",
	"mounts":            "it could widen the sandbox",
	"privileged":        "it would widen the sandbox",
	"capAdd":            "it would widen the sandbox",
	"securityOpt":       "it would widen the sandbox",
}

// reader collects what one devcontainer.json says.
type reader struct {
	source.Environment
	files *source.Files
	path  string
}

// Read returns what the repository's development container says. Of several, it takes the first by name.
func Read(files *source.Files) source.Environment {
	others, _ := fs.Glob(files.FS, ".devcontainer/*/devcontainer.json")
	found := slices.DeleteFunc(append([]string{".devcontainer/devcontainer.json", ".devcontainer.json"}, others...),
		func(name string) bool { return !files.Has(name) })
	if len(found) == 0 {
		return source.Environment{}
	}
	r := reader{files: files, path: found[0]}
	d, keys, err := parse(files.Text(r.path))
	if err != nil {
		files.CannotRead(r.path, err)
		return source.Environment{}
	}
	for _, other := range found[1:] {
		r.PassedOver = append(r.PassedOver, source.Remark{Where: other, Text: "only " + r.path + " is read"})
	}
	for _, key := range slices.Sorted(maps.Keys(neverTaken)) {
		if keys[key] != nil {
			r.passOver(key, neverTaken[key])
		}
	}
	r.features(d.Features)
	r.container(d)
	r.lifecycle("onCreateCommand", d.OnCreateCommand)
	r.lifecycle("updateContentCommand", d.UpdateContentCommand)
	r.lifecycle("postCreateCommand", d.PostCreateCommand)
	return r.Environment
}

func parse(content string) (d definition, keys map[string]json.RawMessage, err error) {
	if strings.Count(content, "[")+strings.Count(content, "{") > maxBrackets {
		return d, nil, fmt.Errorf("it has more than %d lists and objects", maxBrackets)
	}
	plain, err := hujson.Standardize([]byte(content + "\n"))
	if err != nil {
		return d, nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	err = cmp.Or(json.Unmarshal(plain, &keys), json.Unmarshal(plain, &d))
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "the file"), mismatch.Value)
	}
	return d, keys, err
}

func (r *reader) passOver(key, why string) {
	r.PassedOver = append(r.PassedOver, source.Remark{Where: r.path + ", " + key, Text: why})
}

// container takes the image, the services beside it, and its variables.
func (r *reader) container(d definition) {
	dir := path.Dir(r.path)
	var project compose.Project
	image, dockerfile, variables := d.Image, cmp.Or(d.Build.Dockerfile, d.DockerFile), map[string]string{}
	context := path.Join(dir, cmp.Or(d.Build.Context, d.Context))
	if dockerfile != "" {
		dockerfile = path.Join(dir, dockerfile)
	}
	if len(d.DockerComposeFile) > 0 {
		project = compose.Read(r.files, dir, d.DockerComposeFile...)
		if !project.Has(d.Service) {
			r.files.CannotRead(r.path, fmt.Errorf("its service %.60q is not in its Compose files", d.Service))
			return
		}
		image, dockerfile, context = project.Container(d.Service)
		if d.RunServices != nil {
			d.RunServices = append(d.RunServices, d.Service)
		}
		beside := project.Beside(d.Service, d.RunServices...)
		r.Services, r.PassedOver = beside.Services, append(r.PassedOver, beside.PassedOver...)
		own, _ := project.Environment(d.Service)
		maps.Copy(variables, own)
	}
	if dockerfile != "" {
		r.dockerfile(dockerfile, context, d.Build.Target)
	} else if image != "" {
		r.image(image)
	}
	for _, set := range []map[string]scalar{d.ContainerEnv, d.RemoteEnv} {
		for name, value := range set {
			variables[name] = project.OnLocalhost(name, string(value))
		}
	}
	r.variables(variables)
}

// ofThatContainer matches a variable that would mean nothing in another: an editor, a path, or a value from the person's machine.
var ofThatContainer = text.Pattern(`^\w*(EDITOR|VISUAL|BROWSER|DISPLAY)=|^\w+=(/|~|$)|\$\{`)

func (r *reader) variables(variables map[string]string) {
	var left []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if ofThatContainer().MatchString(name + "=" + variables[name]) {
			left = append(left, name)
		} else {
			r.Env = append(r.Env, source.Variable{Name: name, Value: strings.ReplaceAll(variables[name], "$", `\$`), From: r.path})
		}
	}
	if left != nil {
		r.passOver("variables", strings.Join(left, ", ")+": only for that container or a person's machine")
	}
}
