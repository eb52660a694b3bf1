package result

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const token = "ghp_" + "Zx81Kq0Lm3Vb7Nc5Rt2Yw9Hd4Fg6Js1Pa8Ue"

// fill sets every field under value, with a secret in each text.
func fill(t *testing.T, value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(t, value.Elem())
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(t, value.Index(0))
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[time.Time]() {
			value.Set(reflect.ValueOf(time.Unix(1, 0).UTC()))
			return
		}
		for _, field := range value.Fields() {
			fill(t, field)
		}
	case reflect.String:
		value.SetString(token)
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int:
		value.SetInt(1)
	case reflect.Float64:
		value.SetFloat(1)
	default:
		t.Fatalf("a result cannot have a %s: it would be neither copied nor redacted", value.Type())
	}
}

func filled(t *testing.T) *Result {
	var r Result
	fill(t, reflect.ValueOf(&r).Elem())
	return &r
}

// walk visits every field under value, with a path such as Plan.Criteria.Met.
func walk(value reflect.Value, path string, visit func(path, class string, value reflect.Value)) {
	switch {
	case value.Kind() == reflect.Pointer && !value.IsNil():
		walk(value.Elem(), path, visit)
	case value.Kind() == reflect.Slice && value.Len() > 0:
		walk(value.Index(0), path, visit)
	case value.Kind() == reflect.Struct && value.Type() != reflect.TypeFor[time.Time]():
		for field, inner := range value.Fields() {
			visit(path+field.Name, field.Tag.Get("class"), inner)
			walk(inner, path+field.Name+".", visit)
		}
	}
}

func TestEveryFieldIsClassed(t *testing.T) {
	walk(reflect.ValueOf(filled(t)), "", func(path, class string, _ reflect.Value) {
		if !slices.Contains([]string{classClaimed, classChecked, classOwn}, strings.TrimSuffix(class, ",exact")) {
			t.Errorf(`%s needs the tag class:"claimed", class:"checked" or class:"own"`, path)
		}
	})
}

func TestUnverifiedTakesNoVerdict(t *testing.T) {
	var absent []string
	walk(reflect.ValueOf((*Claimed)(filled(t)).Unverified()), "", func(path, _ string, value reflect.Value) {
		if (value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0) && !strings.HasPrefix(path, "Used.") {
			absent = append(absent, path)
		}
	})
	for _, path := range strings.Fields("Schema Task Outcome Ended Baseline Check Changed Used Preset Plan.Tree Plan.Criteria.Met Plan.Criteria.Output Asked Commit Claims Delivery") {
		if !slices.Contains(absent, path) {
			t.Errorf("%s was taken from the run job", path)
		}
	}
	if slices.Contains(absent, "Said") || slices.Contains(absent, "Plan.Criteria.Text") {
		t.Errorf("the run job's words are missing: %s", absent)
	}
}

func TestAcceptTakesNoFieldThatIsOwnOrUnclassed(t *testing.T) {
	type part struct {
		Claimed   int `class:"claimed"`
		Checked   int `class:"checked"`
		Own       int `class:"own"`
		Unclassed int
	}
	from := []*part{{1, 2, 3, 4}}
	if got := Accept(from); *got[0] != (part{Claimed: 1, Checked: 2}) || got[0] == from[0] {
		t.Errorf("got %+v", got[0])
	}
}

func TestJSONRedactsAllButExactText(t *testing.T) {
	r, exact := filled(t), 0
	walk(reflect.ValueOf(r), "", func(_, class string, _ reflect.Value) {
		if strings.HasSuffix(class, ",exact") {
			exact++
		}
	})
	if got := strings.Count(string(r.JSON()), token); got != exact {
		t.Errorf("the secret is there %d times, and %d fields are exact", got, exact)
	}
	if !reflect.DeepEqual(r, filled(t)) {
		t.Error("the result itself was changed")
	}
}
