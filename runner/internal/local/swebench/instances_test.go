package swebench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const someCommit = "0123456789abcdef0123456789abcdef01234567"

func record(id string) string {
	return fmt.Sprintf(`{"instance_id": %q, "base_commit": %q, "problem_statement": "One.\r\nTwo.", "FAIL_TO_PASS": ["a"], "version": 3.1}`, id, someCommit)
}

func read(t *testing.T, content string) ([]Instance, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "instances")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(file)
}

func TestEveryFormReadsTheSame(t *testing.T) {
	a, b := record("a__a-1"), record("b__b-2")
	want := []Instance{{ID: "a__a-1", Base: someCommit, Statement: "One.\nTwo."}, {ID: "b__b-2", Base: someCommit, Statement: "One.\nTwo."}}
	for _, content := range []string{a + "\n" + b, "\uFEFF" + a + "\r\n\r\n" + b + "\r\n", "[" + a + "," + b + "]", "\uFEFF\r\n[\r\n" + a + ",\r\n" + b + "\r\n]\r\n"} {
		if got, err := read(t, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v", content, got, err)
		}
	}
}

func TestABrokenInstanceLeavesTheRest(t *testing.T) {
	for fault, broken := range map[string]string{
		"not a JSON object":  record("b")[:30],
		"instance_id":        record("../b"),
		"base_commit":        strings.Replace(record("b"), someCommit, "main; true", 1),
		"at most 512 KiB":    strings.Replace(record("b"), "One.", strings.Repeat("x", maxStatementBytes), 1),
		"only in a contain":  strings.Replace(record("b"), "{", `{"image": "Host", `, 1),
		"at most 1024 bytes": strings.Replace(record("b"), "{", `{"image": "`+strings.Repeat("x", maxImageBytes+1)+`", `, 1),
		"also A":             record("A"),
	} {
		got, err := read(t, record("a")+"\n"+broken+"\n"+record("c"))
		if err != nil || len(got) != 3 || got[0].Fault != nil || got[2].Fault != nil || !strings.Contains(fmt.Sprint(got[1].Fault), fault) {
			t.Errorf("want the fault %q, got %.300v, %v", fault, got, err)
		}
	}
}

func TestUnusableFilesAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"":                                     "no instance",
		"PAR1\x00\x15":                         "Parquet",
		"[" + record("a"):                      "whole JSON array",
		strings.Repeat("{}\n", maxInstances+1): "over 50000",
		"[" + strings.Repeat("1,", maxInstances+1) + "1]": "over 50000",
	} {
		if _, err := read(t, content); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20q gives %v, want %q", content, err, want)
		}
	}
}

func TestChoose(t *testing.T) {
	all := []Instance{{ID: "a__a-1"}, {ID: "a__a-2"}, {ID: "B__b-1"}, {ID: "B__b-10"}}
	if got, err := Choose(all, []string{" b__B-1", "a__*"}); err != nil || !reflect.DeepEqual(got, all[:3]) {
		t.Errorf("got %v, %v", got, err)
	}
}

func fileOfSize(t *testing.T, size int64) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "sparse")
	if err := errors.Join(os.WriteFile(file, nil, 0o600), os.Truncate(file, size)); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOversizedFilesAreRefusedUnread(t *testing.T) {
	file := fileOfSize(t, maxFileBytes+1)
	if content, whole, err := files.Whole(file, maxFileBytes); len(content) > 0 || whole || err != nil {
		t.Errorf("read %d bytes, %v, %v", len(content), whole, err)
	}
	if _, err := Read(file); !strings.Contains(fmt.Sprint(err), "over 256 MiB") {
		t.Errorf("as instances: %v", err)
	}
	if _, err := openPredictions(file); !strings.Contains(fmt.Sprint(err), "over 256 MiB") {
		t.Errorf("as predictions: %v", err)
	}
}
