package share

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

func TestCredentialNames(t *testing.T) {
	for _, name := range strings.Fields(".env .ENV.local .env-prod prod.env .envrc .npmrc master.key secrets.yml client_secret.json my-service-account-1.json id_rsa terraform.tfstate.backup .aws Secrets") {
		if !isCredential(name) {
			t.Errorf("%s counts as harmless", name)
		}
	}
	for _, name := range strings.Fields("env .venv environment.js tokenizer.json token.js secrets.py _version.py dev.db keymap.json") {
		if isCredential(name) {
			t.Errorf("%s counts as a credential", name)
		}
	}
}

func TestWhatIsShown(t *testing.T) {
	for name, c := range map[string]struct{ script, variables, checkout, ignored, want string }{
		"a prefix with libraries":    {script: "mkdir -p sdk/{bin,lib,project}", variables: "PATH=~/sdk/bin", want: "sdk/bin sdk/lib"},
		"another project":            {script: "mkdir -p other/{bin,lib,.git}", variables: "PATH=~/other/bin", want: "other/bin"},
		"never all of .local":        {script: "mkdir -p .local/{bin,lib,share}", variables: "PATH=~/.local/bin", want: ".local/bin .local/lib"},
		"never the home or its keys": {script: "mkdir -p .ssh/bin bin lib state/bin", variables: "PATH=~:~/..:~/.ssh/bin:~/state/bin:.:~/bin GOROOT=~ JAVA_HOME=/", want: "bin"},
		"a link to a package":        {script: "mkdir -p bin n/node_modules/a; touch n/node_modules/a/x; ln -s ../n/node_modules/a/x bin", variables: "PATH=~/bin", want: "bin n/node_modules"},
		"a cache that was moved":     {script: "mkdir -p c/{bin,registry,own} .cargo/bin", variables: "CARGO_HOME=~/c", want: "c/bin c/registry"},
		"go env -w":                  {script: "mkdir -p .config/go m; echo GOMODCACHE=$PWD/m >.config/go/env", want: "m"},
		"ignored folders":            {script: "mkdir -p repo/{dist,secrets,__pycache__,clone/.git}", ignored: "dist/ secrets/ __pycache__/ clone/ gone/", want: "repo/dist"},
		"a venv that ignores itself": {script: "mkdir -p repo/v/{bin,lib} repo/.mypy_cache/3; touch repo/v/pyvenv.cfg", ignored: ".mypy_cache/3/ v/bin/ v/lib/ v/pyvenv.cfg", want: "repo/v"},
		"an ignored link":            {script: "mkdir -p venv docs; touch venv/pyvenv.cfg; ln -s ../venv repo/.venv; ln -s ../docs repo", ignored: ".venv docs", want: "venv"},
		"the home as the checkout":   {script: "mkdir -p Documents .rustup", checkout: "~", ignored: "Documents/ .rustup/"},
	} {
		t.Run(name, func(t *testing.T) {
			home, _ := filepath.EvalSymlinks(t.TempDir()) // it exists
			plant := exec.Command("bash", "-ec", "mkdir repo; "+c.script)
			plant.Dir, plant.Stderr = home, os.Stderr
			if err := plant.Run(); err != nil {
				t.Fatal(err)
			}
			variables := process.VariablesOf(strings.Fields(strings.ReplaceAll("HOME=~ "+c.variables, "~", home)))
			machine := Machine{Checkout: home + "/repo", State: home + "/state", Variables: variables, Inherited: variables}
			if c.checkout != "" {
				machine.Checkout = home
			}
			var shown []string
			for _, folder := range Survey(machine)(strings.Fields(c.ignored)).Layered {
				if folder.Shown && (within(home, folder.Path) || within(folder.Path, home)) {
					shown = append(shown, strings.TrimPrefix(folder.Path, home+"/"))
				}
			}
			if slices.Sort(shown); strings.Join(shown, " ") != c.want {
				t.Errorf("shown are %q, want %q", shown, c.want)
			}
		})
	}
}
