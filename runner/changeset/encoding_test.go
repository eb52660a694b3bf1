package changeset

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

func TestEncodingKeepsAnyBytes(t *testing.T) {
	want := &Set{Base: strings.Repeat("a", 40), Entries: []Entry{
		file("caf\xe9\n\",", "\x00\xff\xfe\r\n\x80"), file("big", strings.Repeat("x", 100_000)), link("l", "a"), deletion("gone"), {Path: "empty", Mode: Executable},
	}}
	var stored bytes.Buffer
	if err := want.Encode(&stored); err != nil {
		t.Fatal(err)
	}
	if got, err := Decode(&stored); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the set changed, or %v", err)
	}
}

func TestEncodingAtTheFileLimit(t *testing.T) {
	var stored bytes.Buffer
	if err := (&Set{Entries: make([]Entry, maxFiles+1)}).Encode(&stored); err == nil || stored.Len() > 0 {
		t.Errorf("past the limit: wrote %d bytes, %v", stored.Len(), err)
	}
	if err := (&Set{Entries: make([]Entry, maxFiles)}).Encode(&stored); err != nil {
		t.Fatal(err)
	}
	if got, err := Decode(&stored); err != nil || len(got.Entries) != maxFiles {
		t.Errorf("at the limit: %v", err)
	}
}

func TestDecodeRefuses(t *testing.T) {
	with := func(entries string) string { return `{"format":"changeset/v1","entries":[` + entries + "]}\n" }
	for input, want := range map[string]string{
		"":     "cut off",
		"PK\n": "not JSON",
		`{"format":"changeset/v2","entries":1}` + "\n":                    "one version of Surehand",
		`{"format":"changeset/v1","base":"-x"}` + "\n":                    "not a commit id",
		with(`{"size":"1"}`):                                              "wrong type",
		with(`{"size":-1}`):                                               "negative",
		with(`{"size":5}`) + "abc":                                        "ends inside",
		with(`{"size":1}`) + "abc":                                        "data follows",
		with(`{"size":104857601}`):                                        "GitHub's limit",
		with(`{"size":9223372036854775807},{"size":9223372036854775807}`): "limit is 200 MiB",
		with(strings.Repeat("{},", maxFiles) + "{}"):                      "limit is 10000",
		with(strings.Repeat("{},", 100_000) + "{}"):                       "limit is 10000",
	} {
		if _, err := Decode(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", input, err, want)
		}
	}
}
