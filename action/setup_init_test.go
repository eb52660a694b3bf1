package action_test

import (
	"os"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

func TestSetupInitWaitsForNothingWithoutATerminal(t *testing.T) {
	l := newLaptop(t)
	l.set("OPENAI_API_KEY=" + goodKey)
	silent, open, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	defer open.Close()
	l.has(l.finish(0, l.command(programtest.Path(t), "init"), silent), "Wrote .github/workflows/surehand.yml")
	l.is(l.called()+l.get(l.keysFile)+l.get(l.userConfig), "")
}

func TestSetupStoresAPipedKeyThatRunUses(t *testing.T) {
	l := newLaptop(t)
	l.has(l.pipe(0, "\ufeff"+goodKey+"\r\n\r\n", "OpenAI"), "Stored OPENAI_API_KEY", "No provider was called")
	l.pipe(0, wrongKey, "openai_api_key_2")
	l.is(l.called()+l.get(l.userConfig), "")
	l.has(l.get(l.keysFile), `"keys/v1"`, `"OPENAI_API_KEY": "`+goodKey+`"`, `"OPENAI_API_KEY_2": "`+wrongKey+`"`)
	l.has(l.sh(0, "ls -l "+l.keysFile), "-rw-------")
	l.sh(1, "grep -rq "+keyMark+" .")

	l.has(l.surehand(0, "run", "Say yes.", "--image", "host"), "1 more to fall back on", "Yes.")
	l.is(l.called(), "POST /openai/v1/responses")
	l.set("OPENAI_API_KEY=" + wrongKey)
	l.has(l.surehand(1, "run", "Say yes.", "--image", "host"), "refused the key")
	l.has(l.surehand(0, "keys"), "wins over the stored key")
}

func TestSetupRefusesWhatIsNoKeyOrNoPlaceForOne(t *testing.T) {
	l := newLaptop(t)
	l.has(l.pipe(2, "\n", "groq"), "no key was given")
	for _, text := range []string{goodKey + "\n" + wrongKey, "GROQ_API_KEY=" + goodKey, `"` + goodKey + `"`, strings.Repeat("k", 4001), "k\x00ey"} {
		l.has(l.pipe(2, text, "groq"), "give the key alone")
	}
	for _, name := range []string{goodKey, "ollama", "PATH", "OPENAI_API_KEY_FILE"} {
		l.has(l.pipe(2, goodKey, name), "name a provider")
	}
	l.has(l.pipe(2, "", "groq", goodKey), "unexpected argument [hidden]")
	l.has(l.surehand(2, "init", "--model", "groq/x"), "add --try")
	l.sh(0, "mkdir -p inner ../config && ln -s ../repo/inner ../config/surehand")
	l.has(l.pipe(2, goodKey, "groq"), "inside a repository")
	l.is(l.called()+l.get(l.keysFile), "")
}

func TestSetupRecordsTheModelAndKeepsThePoolWide(t *testing.T) {
	l := newLaptop(t)
	l.put(l.userConfig, "# Mine.\nbudget: {steps: 9}\n")
	l.set("ANTHROPIC_API_KEY=" + goodKey)
	l.has(l.pipe(0, goodKey, "groq", "--try", "--model", "Groq/small"), "groq/small answered", "Recorded")
	l.is(l.called(), "POST /groq/v1/chat/completions")
	l.has(l.get(l.userConfig), "# Mine.\nbudget: {steps: 9}\n", "models:\n  - \"groq/small\"\n")
	l.set("MISTRAL_API_KEY=" + goodKey)
	l.has(l.surehand(0, "run", "Say yes.", "--image", "host"), "with groq/small and 2 more to fall back on")

	before := l.get(l.userConfig)
	l.has(l.surehand(0, "init", "--try"), "lists it already")
	l.is(l.get(l.userConfig), before)
}

func TestSetupAddsToAListOfModels(t *testing.T) {
	l := newLaptop(t)
	for before, after := range map[string]string{
		"models:\n- openai/a # mine\n\n# Why.\naccept: x\n":              "models:\n- openai/a # mine\n- \"groq/b\"\n\n# Why.\naccept: x\n",
		"\ufeffmodels:\r\n    - model: openai/a\r\n      free: true\r\n": "models:\n    - model: openai/a\n      free: true\n    - \"groq/b\"\n",
		"models: [openai/a] # mine\naccept: x\n":                         "models: [openai/a, \"groq/b\"] # mine\naccept: x\n",
	} {
		l.put(l.userConfig, before)
		l.pipe(0, goodKey, "groq", "--try", "--model", "groq/b")
		l.is(l.get(l.userConfig), after)
	}
	l.put(l.userConfig, "{accept: x}")
	l.has(l.pipe(1, goodKey, "groq", "--try"), "by hand")
	l.is(l.get(l.userConfig), "{accept: x}")
}

func TestSetupRecordsNoModelThatDidNotAnswer(t *testing.T) {
	l := newLaptop(t)
	l.has(l.pipe(1, "sk-broke-"+keyMark, "deepseek", "--try"), "out of credit", "Stored", "none was recorded")
	before := l.get(l.keysFile)
	l.has(l.pipe(1, wrongKey, "deepseek", "--try"), "refused", "not stored")
	l.is(l.get(l.keysFile)+l.get(l.userConfig), before)
}
