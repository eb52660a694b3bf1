package openapitest

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
)

// sections is two levels of JSON objects, with what lies below left unparsed.
type sections map[string]map[string]json.RawMessage

type document struct {
	OpenAPI    string   `json:"openapi"`
	Paths      sections `json:"paths"`      // by template, then method
	Components sections `json:"components"` // by kind, then name
}

// description loads each operation when it is first called, since loading all
// 13 MB takes many seconds.
type description struct {
	document
	Webhooks sections `json:"x-webhooks"` // by event and action, then method

	mu     sync.Mutex
	routes map[string]*routers.Route
}

func load(path string) (*description, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	d := &description{routes: map[string]*routers.Route{}}
	return d, json.Unmarshal(data, d)
}

// find picks the operation whose template fits with the most segments, and then the fewest parameters.
// kin-openapi's routers cannot, as they know no parameter that holds slashes.
func (d *description) find(method, path string) (*routers.Route, map[string]string, error) {
	var best *routers.Route
	var bestParams map[string]string
	for template, operations := range d.Paths {
		params, spanning, ok := match(template, path)
		// compare/{base}...{head} has two parameters in one segment, and is also described as compare/{basehead}.
		if !ok || operations[strings.ToLower(method)] == nil || strings.Contains(template, "}...{") {
			continue
		}
		route, err := d.route(method, template, operations)
		if err != nil {
			return nil, nil, err
		}
		if spanning != "" && !holdsSlashes(route, spanning) {
			continue
		}
		if best == nil || cmp.Or(strings.Count(best.Path, "/")-strings.Count(template, "/"), len(params)-len(bestParams)) < 0 {
			best, bestParams = route, params
		}
	}
	if best == nil {
		return nil, nil, errors.New("no such route")
	}
	return best, bestParams, nil
}

// match lets a template's last parameter take the rest of the path, and names
// it as spanning if that is more than one segment.
func match(template, path string) (params map[string]string, spanning string, ok bool) {
	want := strings.Split(strings.TrimPrefix(template, "/"), "/")
	got := strings.SplitN(path, "/", len(want))
	if len(got) != len(want) {
		return nil, "", false
	}
	params = map[string]string{}
	for i, segment := range want {
		name := strings.Trim(segment, "{}")
		if name == segment {
			if segment != got[i] {
				return nil, "", false
			}
			continue
		}
		params[name], _ = url.PathUnescape(got[i]) // net/http has refused a bad escape
		if strings.Contains(got[i], "/") {
			spanning = name
		}
	}
	return params, spanning, true
}

func holdsSlashes(route *routers.Route, name string) bool {
	param := route.Operation.Parameters.GetByInAndName(openapi3.ParameterInPath, name)
	return param != nil && param.Extensions["x-multi-segment"] == true
}

// route loads a document of one operation and the components that it refers to.
func (d *description) route(method, template string, operations map[string]json.RawMessage) (*routers.Route, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if route := d.routes[method+template]; route != nil {
		return route, nil
	}
	key := strings.ToLower(method)
	operation := operations[key]
	part := document{OpenAPI: d.OpenAPI, Paths: sections{template: {key: operation}}, Components: sections{}}
	d.copyReferenced(operation, part.Components)
	data, err := json.Marshal(part)
	if err != nil {
		return nil, err
	}
	spec, err := openapi3.NewLoader().LoadFromData(data)
	if err != nil {
		return nil, err
	}
	item := spec.Paths.Value(template)
	route := &routers.Route{Spec: spec, Path: template, PathItem: item, Method: method, Operation: item.GetOperation(method)}
	d.routes[method+template] = route
	return route, nil
}

var reference = regexp.MustCompile(`"\$ref":\s*"#/components/([^/"]+)/([^/"]+)`)

func (d *description) copyReferenced(from json.RawMessage, into sections) {
	for _, found := range reference.FindAllSubmatch(from, -1) {
		kind, name := string(found[1]), string(found[2])
		if into[kind] == nil {
			into[kind] = map[string]json.RawMessage{}
		}
		if _, copied := into[kind][name]; !copied {
			into[kind][name] = d.Components[kind][name]
			d.copyReferenced(into[kind][name], into)
		}
	}
}
