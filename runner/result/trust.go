package result

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/secrets"
)

// The classes of a field. One that has none is never taken from the run job.
const (
	// classClaimed is passed on as the run job's word.
	classClaimed = "claimed"
	// classChecked is passed on once publish has compared it with what it knows.
	classChecked = "checked"
	// classOwn is worked out by publish, whatever the run job says.
	classOwn = "own"
)

// Claimed is a result as the run job handed it over. That job ran an agent, so no report can be made of this type.
type Claimed Result

// Unverified starts publish's result with the fields that are classed as claimed. c may be nil.
func (c *Claimed) Unverified() *Result {
	if c == nil {
		c = &Claimed{}
	}
	return new(copyOf(Result(*c), copier{classes: []string{classClaimed}}))
}

// Accept returns a part of a Claimed that the caller has checked, without the fields that are publish's own.
func Accept[T any](part T) T {
	return copyOf(part, copier{classes: []string{classClaimed, classChecked}})
}

// copier makes a deep copy, field by field, of the given classes.
type copier struct {
	classes []string
	// forJSON redacts all text that is not tagged exact, and drops numbers that are not finite.
	forJSON bool
}

func copyOf[T any](from T, c copier) (to T) {
	c.copy(reflect.ValueOf(&to).Elem(), reflect.ValueOf(from), false)
	return to
}

func (c copier) copy(to, from reflect.Value, exact bool) {
	switch kind := from.Kind(); {
	case kind == reflect.Pointer && !from.IsNil():
		to.Set(reflect.New(from.Type().Elem()))
		c.copy(to.Elem(), from.Elem(), exact)
	case kind == reflect.Slice && !from.IsNil():
		to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			c.copy(to.Index(i), from.Index(i), exact)
		}
	case kind == reflect.Struct && from.Type() != reflect.TypeFor[time.Time]():
		for field, value := range to.Fields() {
			if class, exact := strings.CutSuffix(field.Tag.Get("class"), ",exact"); slices.Contains(c.classes, class) {
				c.copy(value, from.FieldByIndex(field.Index), exact)
			}
			if value.Kind() == reflect.Slice && value.IsNil() && !strings.Contains(field.Tag.Get("json"), ",omit") {
				value.Set(reflect.MakeSlice(field.Type, 0, 0)) // a list is never null in JSON
			}
		}
	case kind == reflect.String && c.forJSON && !exact:
		to.SetString(secrets.Redact(from.String()))
	case kind == reflect.Float64 && c.forJSON:
		to.SetFloat(finite(from.Float()))
	default:
		to.Set(from)
	}
}
