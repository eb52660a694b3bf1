package probe

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const someFiles = "echo old > f; echo other > g; mkdir -p d/deep; ln -s f link; ln -s d/deep far; ln -s new dangling"

// Real bash is the judge of what each script writes, and where.
func TestBeforeAndAfterTheCommand(t *testing.T) {
	t.Parallel()
	for _, script := range []string{
		"echo a >> f", "echo a >> new", "echo a > f", ": > f", "> new", "echo -n a  'b  c' >> f", `echo -e 'a\tb' >> f`, `echo 'a\nb' >> f`,
		`echo "a\"b \$c \d" e\ f $'g\n' >> f`, "echo a\\\nb \"c\\\nd\" >> f", `echo {a,b}c '' ~/x é >> f`, `echo [ a ] "*" >> f`,
		`printf '%s=%s\n' a 1 b >> f`, `printf '100%%' > f`, `x="a  b"; echo $x "$x" >> f`, `echo "$(echo a; echo b)" >> f`,
		"cat >> f <<EOF\na \\$b \\\" 'c' \\\\ ~\nd\\\ne\nEOF", "cat >> f <<'EOF'\n$a \\$b \\\\ c\\\nd\nEOF", "cat <<\\EOF > f\n\\$a\nEOF",
		"x=1; cat <<-EOF >> f\n\ta $x\tb\n\t\tc\n\t$x\n\tEOF", "cat > f <<EOF\nEOF", "cat <<< 'a b' >> f", "cat <<EOF | tee -a f g > /dev/null\na\nEOF",
		"{ echo a; echo b; } >> f", "echo a >> f; echo b >> ./d/../f", "echo a > new && echo b >> new", "echo a >> f 2>&1", "echo a &>> f",
		"echo a >> link", "echo a >> dangling", "echo a >> link; echo b >> f", "cd d && echo a >> ../f", "(cd d; echo a > f); echo b > f",
		"echo a >> far/../f", "cd far && echo a >> ../f", "cd far/.. && echo a >> f", "env -C far/.. sh -c 'echo a >> f'",
		"mkdir -p x/y && echo a > x/y/f", "grep -q a f || echo a >> f", "sh -c 'echo \"$1\" >> f' _ a", `add() { echo "$@" >> f; }; add a b`,
		`echo "$(dirname a/b/) $(dirname ./a) $(dirname a) $(dirname /a)" > f`,
		"cp f new", "cp f g", "cp f d", "cp f g d", "cp -t d f", "cp link new", "cp g link", "mv f new", "mv f g", "mv f d/", "rm f", "rm -f f g missing",
		"mv f t && mv g f && mv t g", "cp f new && echo a >> new", "echo a > t && mv t f",
	} {
		t.Run(script, func(t *testing.T) {
			c := newCheckout(t, someFiles)
			plan := c.plan(script)
			c.expect(plan, NotLanded)
			c.run(script, plan.Env()...)
			c.expect(plan, Landed, "may not have run")
		})
	}
}

func TestWhatCannotBeProvedIsUnclear(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ script, happened, words string }{
		{"echo hello >> f", "printf hel >> f", "f (7 bytes) is neither as it was (4 bytes) nor as the call would leave it (10 bytes)"},
		{"echo hello >> f", "echo howdy >> f", "neither"},
		{"echo hello >> f", "echo hello >> f; echo more >> f", "neither"},
		{"echo hello >> f", "echo OLD > f; echo hello >> f", "neither"},
		{"echo hello >> f", "rm f", "no file"},
		{"echo hello >> f", "rm f; mkfifo f", "not a plain file"},
		{"echo hello > f", ": > f", "written in part"},
		{"echo a >> f; echo b >> f", "echo a >> f", "neither"},
		{"echo a >> f; echo b >> g", "echo a >> f", "f was written in full (6 bytes); g is as it was"},
		{"mv f new", "cp f new", "f is as it was"},
		{"date >> f", "date >> f", "nothing shows whether"},
		{"ls missing 2> f", ": > f", "nothing shows whether"},
		{"echo a > f > g", "echo a > f > g", "nothing shows whether"},
		{"sed -i.bak s/old/new/ f", "sed -i.bak s/old/new/ f", "f.bak has changed"},
		{"gofmt -w f; cp f g", "cp f g", "nothing shows whether"},
	} {
		t.Run(c.script, func(t *testing.T) {
			work := newCheckout(t, someFiles)
			plan := work.plan(c.script)
			work.expect(plan, NotLanded)
			work.run(c.happened)
			work.expect(plan, Unclear, c.words)
		})
	}
}

func TestAStepThatChangesNothingHasNoSay(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, someFiles)
	c.expect(c.plan("echo old > f; rm -f missing"), NotLanded)
	plan := c.plan("echo old > f; echo a >> g")
	c.run("echo a >> g")
	c.expect(plan, Landed)
}

func TestNoPlan(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, someFiles+"; mkfifo pipe; : > huge")
	if err := os.Truncate(filepath.Join(c.dir, "huge"), maxBytes+1); err != nil {
		t.Fatal(err)
	}
	for _, script := range []string{
		"ls", "make >> f", "echo a >> f; ./script", "echo a >> f; curl https://example.com", "echo a >> f; mkdir x", "echo a >> f; rm -r d",
		"echo a >> f; curl -H 'Idempotency-Key: k' https://example.com", "for i in 1; do echo a >> f; done", "ls | xargs sh -c 'echo a >> f'",
		`find . -exec sh -c 'echo a >> f' \;`, "echo a >> $X", "echo a >> *.txt", "cd missing; echo a >> f", "cd -P far/.. && echo a >> f",
		"test -d d && cd d; echo a >> f", "echo a >> f\r\n", "echo a >> pipe", "echo a >> d", "echo a >> huge", "cp huge new", "cp -n f g", "cp -r d e",
		"mv d e", "mv missing f", "mv link new", "mv g link", "rm link", "sed -i s/a/b/ link", "git commit -m 'not a repository'",
		strings.Repeat("echo a >> f\n", maxSteps+1),
	} {
		if plan := c.planOrNil(script); plan != nil || plan.Env() != nil {
			t.Errorf("%q has the plan %+v", script, plan)
		}
	}
	c.expect(nil, Unclear)
}

func TestFileTools(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"f", "link", "new", "x/y/new"} {
		c := newCheckout(t, someFiles)
		path, content := filepath.Join(c.dir, name), []byte("new\xff\x00")
		plan := c.stored(ForFile(path, content))
		c.expect(plan, NotLanded)
		if err := files.Write(path, content); err != nil {
			t.Fatal(err)
		}
		c.expect(plan, Landed, "written in full (5 bytes)")
		c.run("echo mine > " + name)
		c.expect(plan, Unclear)
	}
	if plan := ForFile(t.TempDir(), nil); plan != nil {
		t.Errorf("a folder has the plan %+v", plan)
	}
}

func TestAMissingWorkspaceIsNoProofOfRemoval(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, someFiles)
	plan := c.plan("rm f")
	c.run("mv ../work ../moved")
	c.expectError(plan, "is gone: put it back")
}

func TestStoredPlans(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "printf a > f")
	load := func(text string) (plan *Plan) {
		if err := json.Unmarshal([]byte(strings.ReplaceAll(text, "DIR", c.dir)), &plan); err != nil {
			t.Fatal(err)
		}
		return plan
	}
	c.expect(load(`{"version":1,"dir":"DIR","files":[{"path":"DIR/f","before":{},
		"after":{"size":1,"sha256":"ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"}}]}`), Landed)
	c.expectError(load(`{"version":2}`), "has version 2")
}
