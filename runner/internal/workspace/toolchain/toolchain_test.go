package toolchain

import (
	"archive/tar"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// treeOf makes files that hold content.
func treeOf(t *testing.T, content, names string) string {
	root := files.Resolve(t.TempDir())
	for name := range strings.FieldsSeq(names) {
		must(t, os.MkdirAll(filepath.Dir(root+name), 0o755))
		must(t, os.WriteFile(root+name, []byte(content), 0o755))
	}
	return root
}

func TestPickTakesTheToolchainAndLibraries(t *testing.T) {
	taken := strings.Fields("usr/local/bin/ruby ./opt/java/openjdk/bin/java usr/bin/deno usr/share/dotnet/dotnet usr/lib/x86_64-linux-gnu/libyaml-0.so.2")
	left := strings.Fields("usr/bin/denote usr/bin/perl etc/passwd optional usr/local/../../etc/shadow usr/lib/x86_64-linux-gnu/libc.a")
	var all, picked bytes.Buffer
	from, to := tar.NewWriter(&all), tar.NewWriter(&picked)
	for _, name := range slices.Concat(left, taken) {
		must(t, from.WriteHeader(&tar.Header{Name: name, Mode: 0o4755, Uid: 1000}))
	}
	must(t, from.WriteHeader(&tar.Header{Typeflag: tar.TypeLink, Name: "opt/perl", Linkname: "usr/bin/perl"}))
	must(t, from.Close())
	must(t, Pick(&all, to))
	got := tar.NewReader(&picked)
	for _, name := range taken {
		if header, err := got.Next(); err != nil || "/"+header.Name != filepath.Join(Staging, name) || header.Mode != 0o755 || header.Uid != 0 {
			t.Fatalf("for %s: got %+v, %v", name, header, err)
		}
	}
	if header, err := got.Next(); err == nil {
		t.Errorf("it also took %s", header.Name)
	}
}

func TestJoinReplacesNothingAndMixesNoInstallations(t *testing.T) {
	const both = " /usr/local/bin/npm /opt/java/openjdk/bin/java /usr/local/lib/node_modules/npm/package.json"
	const added, unmixed = " /usr/local/bin/node /usr/local/lib/python3.11/os.py /opt/gradle/bin/gradle /usr/bin/gradle", " /opt/java/openjdk/lib/new /usr/local/lib/node_modules/npm/new"
	l := layer{from: treeOf(t, "theirs", both+added+unmixed), to: treeOf(t, "own", both+" /usr/local/lib/python3.11/dist-packages/a")}
	must(t, l.join())
	for want, names := range map[string]string{"own": both, "theirs": added, "": unmixed} {
		for name := range strings.FieldsSeq(names) {
			if got, _ := os.ReadFile(l.to + name); string(got) != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
	}
}

func TestOnlyNeededLibrariesAreBrought(t *testing.T) {
	const dir = "/usr/lib/x86_64-linux-gnu/"
	l := layer{from: treeOf(t, "theirs", dir+"libreal.so "+dir+"libunused.so.1 "+dir+"libicuuc.so.72 /usr/share/dotnet/libSystem.Globalization.Native.so /opt/program"), to: treeOf(t, "", "")}
	bash, err := exec.LookPath("bash")
	must(t, err)
	program, err := os.ReadFile(bash)
	must(t, err)
	must(t, os.WriteFile(l.from+"/opt/program", program, 0o755))
	needed := l.neededBy(bash)
	for _, name := range needed {
		must(t, os.Symlink("libreal.so", l.from+dir+name))
	}
	must(t, l.join())
	got, _ := filepath.Glob(l.to + dir + "*")
	for i := range got {
		got[i] = filepath.Base(got[i])
	}
	if want := slices.Sorted(slices.Values(append(needed, "libicuuc.so.72"))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVariables(t *testing.T) {
	got := Variables([]string{"PATH=/go/bin:/usr/local/bin:/usr/bin", "A=own"},
		[]string{"PATH=/opt/java/bin:/usr/local/bin:/usr/bin:/fallback", "A=theirs", "JAVA_HOME=/opt/java", "LC_ALL=en_US.UTF-8"})
	slices.Sort(got)
	if want := []string{"A=own", "JAVA_HOME=/opt/java", "PATH=/go/bin:/usr/local/bin:/opt/java/bin:/usr/bin:/fallback"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
