package process

import (
	"os"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestConfiguredValuesWorkAsTheyRead(t *testing.T) {
	outer := Variables{"X": "outer", "HOME": "/home/me", "lower": "set", "SPACED": "a  * $X"}
	for typed, want := range map[string]string{
		"/opt:$X": "/opt:outer", "${X}s": "outers", "$A,$Z": "a,za", "$PWD/src": "/work/src", "~/bin:~/go": "/home/me/bin:/home/me/go",
		"/lib:$UNSET": "/lib:", "${UNSET:-else}": "else", "/lib${UNSET:+:$UNSET}": "/lib", "$lower": "set", "$SPACED": "a  * $X",
		`\$X`: "$X", `"$X" 'a' \n\\ ` + "`b`": `"outer" 'a' \n\\ ` + "`b`",
		"pa$$WORD": "pa$$WORD", "pa$word": "pa$word", "$2b$10$abc": "$2b$10$abc", `^a\d$`: `^a\d$`, "${server.port}": "${server.port}",
		"a\n$X\n": "a\nouter\n", "~1.2": "~1.2", "": "",
	} {
		if got := outer.With(Variables{"X": typed, "A": "a", "Z": "z$A"}, "/work")["X"]; got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
	if got := (Variables{}).With(Variables{"A": "a$B", "B": "b$A"}, "/"); got["A"] != "ab" {
		t.Errorf("a circle gives %v", got)
	}
}

func TestExportsLastHoweverTheScriptEnds(t *testing.T) {
	const change = "export NEW=$'a\\n=b'; unset OLD; plain=1; "
	for ending, want := range map[string]Result{
		"": {}, "exit": {}, "exit 3": {ExitCode: 3}, "false": {ExitCode: 1}, "set -eu; false; echo on": {ExitCode: 1},
		"trap 'echo own' EXIT": {Output: "own\n"}, "cd /; IFS=; set -C # 'comment": {}, "cat <<E\nhere\nE": {Output: "here\n"},
	} {
		command := Command{Script: change + ending, Timeout: time.Minute, Env: []string{"PATH=" + os.Getenv("PATH"), "OLD=1", "odd.name=1"}}
		ran, exports, err := RunExporting(t.Context(), t.TempDir(), command)
		if err != nil || !reflect.DeepEqual(ran, want) || !reflect.DeepEqual(exports.Set, Variables{"NEW": "a\n=b"}) || !slices.Equal(exports.Unset, []string{"OLD"}) {
			t.Errorf("%q: %+v, %+v, %v", ending, ran, exports, err)
		}
	}
}
