package fault

import (
	"errors"
	"fmt"
	"testing"
)

func TestAFixIsAField(t *testing.T) {
	err := fmt.Errorf("a.yml: %w, or ask", WithFix(errors.New("x; y: z"), `write "a; b: c"`))
	if cause, fix := CauseAndFix(err); cause != "a.yml: x; y: z" || fix != `write "a; b: c", or ask` {
		t.Errorf("got %q and %q", cause, fix)
	}
	if cause, fix := CauseAndFix(WithFix(errors.New("x; y"), "")); cause != "x; y" || fix != "" {
		t.Errorf("got %q and %q", cause, fix)
	}
}

func TestCode(t *testing.T) {
	cause := errors.New("no such flag")
	if err := fmt.Errorf("run: %w", Usage(cause)); Code(err) != 2 || !errors.Is(err, cause) || err.Error() != "run: no such flag" {
		t.Errorf("%v gives %d", err, Code(err))
	}
	if silent := (Exit{Code: 3}); Code(cause) != 1 || Code(silent) != 3 || silent.Error() != "" {
		t.Errorf("got %d, %d and %q", Code(cause), Code(silent), silent)
	}
}
