package service

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	described "github.com/google/jsonschema-go/jsonschema"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/surehand-dev/surehand/runner/result"
)

// validate uses another library than the one that made the schema.
func validate(t *testing.T, schema *described.Schema, document []byte) error {
	t.Helper()
	text, _ := json.Marshal(schema)
	parsed, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("schema.json", parsed); err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return err
	}
	return compiler.MustCompile("schema.json").Validate(value)
}

// fill sets every field, so that JSON leaves nothing out.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Unix(1e9, 0)))
			return
		}
		for _, field := range v.Fields() {
			fill(field)
		}
	case reflect.String:
		v.SetString("text")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func sameFields(t *testing.T, path string, schema *described.Schema, value any) {
	switch value := value.(type) {
	case []any:
		sameFields(t, path, schema.Items, value[0])
	case map[string]any:
		if want, got := slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(value)); !slices.Equal(got, want) {
			t.Fatalf("%s has the fields %v, and its schema %v", path, got, want)
		}
		for name, field := range value {
			sameFields(t, path+"."+name, schema.Properties[name], field)
		}
	}
}

func TestTheResultsSchemaIsThatOfItsJSON(t *testing.T) {
	var full result.Result
	fill(reflect.ValueOf(&full).Elem())
	full.Schema, full.Outcome, full.Ended, full.NeedsYou[0].Kind = result.Schema, result.Pass, result.Limit, "unknown"
	full.Proof = result.Proven
	bare := result.Result{Outcome: result.NotChecked, Ended: result.Crash}
	hollow := bare
	hollow.Claims, hollow.Plan = []result.Claim{{}}, &result.Plan{Criteria: []result.Criterion{{}}}
	hollow.Review = &result.Review{Decisions: []result.ReviewDecision{{}}}
	for _, r := range []result.Result{full, bare, hollow} {
		if err := validate(t, resultSchema(), r.JSON()); err != nil {
			t.Errorf("%v\n%s", err, r.JSON())
		}
	}
	var value any
	if err := json.Unmarshal(full.JSON(), &value); err != nil {
		t.Fatal(err)
	}
	sameFields(t, "result", resultSchema(), value)

	for _, change := range [][2]string{{`"pass"`, `"passed"`}, {`"result/v1"`, `"result/v2"`}, {`"changed":[{`, `"other":[{`}, {`"met":true`, `"met":"yes"`}} {
		if validate(t, resultSchema(), bytes.Replace(full.JSON(), []byte(change[0]), []byte(change[1]), 1)) == nil {
			t.Errorf("the schema allows %s in place of %s", change[1], change[0])
		}
	}
}

func TestTheRequestsSchemaAgreesWithTheParser(t *testing.T) {
	const start = `{"schema": "request/v1", "task": "t", "workspace": "w"`
	for document, fault := range map[string]string{
		start + `}`: "",
		start + `, "ask": true, "accept": "a", "model": "m", "preset": "cheap", "runtime": "codex", "image": "i", "idempotency_key": "k",
			"budget": {"task_usd": 0.5, "task_tokens": 9, "minutes": 1, "steps": 2}}`: "",
		`{"schema": "request/v1", "resume": "id", "answer": "yes"}`: "",

		start + `, "base_url": "https://example.com"}`: `unknown field "base_url"`,
		start + `, "config": "other.yml"}`:             `unknown field "config"`,
		start + `, "budget": {"daily_usd": 100}}`:      `unknown field "daily_usd"`,
		start + `, "budget": {"steps": 0}}`:            "above zero",
		start + `, "budget": {"steps": 1.5}}`:          "budget.steps cannot be this number",
		start + `, "answer": "yes"}`:                   "give its id as resume",
		start + `} {}`:                                 "more follows",
		`{"schema": "request/v1", "task": "t"}`:        "give task and workspace",
		`{"schema": "request/v2", "novel": 1}`:         `schema is "request/v2"`,
		`{"task": "t", "workspace": "w"}`:              `reads "request/v1"`,
		`[]`:                                           "no JSON object",
		``:                                             "no JSON object",
	} {
		_, err := parseRequest([]byte("\ufeff\r\n" + document))
		if (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
			t.Errorf("%s gives %v, want %q", document, err, fault)
		}
		if err := validate(t, requestSchema(), []byte(document)); (err == nil) != (fault == "") {
			t.Errorf("the schema says of %s: %v", document, err)
		}
	}
}

func TestPreferredWait(t *testing.T) {
	for header, want := range map[string]int{"wait=5": 5, `respond-async, WAIT = "7"; x, wait=9`: 7, "wait=0": 0,
		"wait=99999999999999999999999": maxWaitSeconds, "wait=-1": -1, "wait=soon": -1, "": -1} {
		if got, asked := preferredWait(http.Header{"Prefer": {header}}); asked != (want >= 0) || got != max(want, 0) {
			t.Errorf("%q gives %d, %t", header, got, asked)
		}
	}
}

func TestAWatcherWhoFellBehindGetsTheLinesThatAreKept(t *testing.T) {
	r := newRun("task")
	r.leg = 2
	for range keptLines + 5 {
		_, _ = r.Write([]byte("line\n"))
	}
	for seen, first := range map[position]int{{2, 3}: 6, {2, -3}: 6, {1, 900}: 6, {2, 900}: 901} {
		var got []int
		r.tell(&watcher{seen: seen, line: func(at position, _ string) { got = append(got, at.line) }})
		if got[0] != first || len(got) != keptLines+6-first {
			t.Errorf("after %v come %d lines from %d", seen, len(got), got[0])
		}
	}
}
