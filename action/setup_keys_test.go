package action_test

import (
	"strings"
	"testing"
)

func TestSetupKeysListsAndChecksWithoutATokenSpent(t *testing.T) {
	l := newLaptop(t)
	l.has(l.surehand(1, "keys", "--check"), "No key is set")
	l.set("GROQ_API_KEY_WORK=" + goodKey)
	l.has(l.surehand(0, "keys"), "GROQ_API_KEY_WORK set in the environment", "OPENAI_API_KEY not set https://platform.openai.com/")
	l.is(l.called(), "")

	for key, want := range map[string]struct {
		code  int
		state string
	}{goodKey: {0, "ok"}, wrongKey: {1, "FAIL"}, "sk-busy-" + keyMark: {1, "not checked"}} {
		l.set("GROQ_API_KEY_WORK=")
		for _, name := range keyedProviders {
			l.set(strings.ToUpper(name) + "_API_KEY=" + key)
		}
		output := l.surehand(want.code, "keys", "--check")
		for _, name := range keyedProviders {
			l.has(output, want.state+" keys "+strings.ToUpper(name)+"_API_KEY")
		}
		l.is(l.called(), "GET /anthropic/v1/models, GET /deepseek/v1/models, GET /gemini/v1/models, GET /groq/v1/models, "+
			"GET /mistral/v1/models, GET /openai/v1/models, GET /openrouter/v1/key")
	}
	l.set("OPENROUTER_API_KEY=sk-capped-" + keyMark)
	l.has(l.surehand(1, "keys", "--check"), "reached its spending limit")
}

func TestSetupKeysGoWhereATaskWouldSendThem(t *testing.T) {
	l := newLaptop(t)
	l.set("OPENAI_API_KEY="+wrongKey, "SUREHAND_API_KEY="+wrongKey)
	l.put(l.userConfig, "models: [{model: openai/a, base_url: '"+l.server+"/open/v1'}]")
	l.has(l.surehand(1, "keys", "--check"), "not checked keys OPENAI_API_KEY: openai did not refuse a wrong key", "no compat/ model is named")
	l.is(l.called(), "GET /open/v1/models")
}

func TestSetupKeysFileIsVersionedAndNeverQuoted(t *testing.T) {
	l := newLaptop(t)
	for content, want := range map[string]string{
		"OPENAI_API_KEY=" + goodKey:                                  "not of the form",
		`{"version":"keys/v2","keys":["` + goodKey + `"]}`:           "keys/v2, which needs a newer",
		`{"version":"keys/v1","keys":{"` + goodKey + `":"x"}}`:       "no key's variable",
		`{"version":"keys/v1","keys":{"SUREHAND_GATE":"off"}}`:       "no key's variable",
		`{"version":"keys/v1"}` + strings.Repeat(" ", 256<<10) + ".": "over 256 KiB",
	} {
		l.put(l.keysFile, content)
		l.has(l.surehand(2, "keys"), want)
		l.has(l.pipe(2, goodKey, "groq"), want)
		l.is(l.get(l.keysFile), content)
	}
	l.put(l.keysFile, "\ufeff\r\n"+`{"version":"keys/v1","keys":{"groq_api_key":"`+goodKey+`"}}`+"\r\n")
	l.has(l.surehand(0, "keys"), "GROQ_API_KEY set stored")
}

func TestSetupWarnsOfAKeysFileThatGitTracks(t *testing.T) {
	l := newLaptop(t)
	l.pipe(0, goodKey, "groq")
	l.sh(0, "cd ../config && git init -q")
	if output := l.surehand(0, "keys"); strings.Contains(output, "WARNING") {
		t.Errorf("a needless warning: %s", output)
	}
	l.sh(0, "cd ../config && git add -A && chmod 644 surehand/keys.json")
	const loud = "GIT TRACKS YOUR KEYS FILE"
	l.has(l.surehand(0, "keys"), loud, "git rm --cached", "chmod 600")
	l.has(l.surehand(0, "run", "Say yes.", "--image", "host"), loud)
	l.has(l.surehand(1, "doctor"), "FAIL keys "+loud)
	l.has(l.pipe(2, goodKey, "openai"), "inside a repository")

	l.put(l.repo+"/.env", "KEY="+goodKey+"\n")
	l.sh(0, "git add .env")
	l.has(l.surehand(0, "keys"), `".env" holds the value of GROQ_API_KEY`)
}

func TestSetupHookRefusesCommitsThatHoldAKey(t *testing.T) {
	l := newLaptop(t)
	l.surehand(0, "keys", "--install-hook")
	l.surehand(0, "keys", "--install-hook")
	l.pipe(0, goodKey, "groq")
	l.set("GROQ_API_KEY="+wrongKey, "OPENAI_API_KEY=project") // a placeholder, and a word of the README
	l.sh(0, "git config color.ui always && git config grep.lineNumber true && git add -A && git commit -qm Clean")

	l.put(l.repo+"/README.md", "Use "+wrongKey+".\n")
	l.has(l.sh(1, "git commit -qam Leak"), `"README.md" holds the value of GROQ_API_KEY`, "refused")
	l.sh(0, "git checkout -q README.md")

	// Only the index holds this one: the stored key, in a binary file that is named after it.
	l.put(l.repo+"/deep/"+goodKey, "\x00\xff"+goodKey+"\x00")
	l.has(l.sh(1, "git add -A && rm deep/* && cd deep && git commit -qm Leak"), `"deep/[key]" holds`)
	l.is(l.sh(0, "git add -A && git commit -q --allow-empty -m Clean && git log --no-color --format=%s"), "Clean Clean Start")
}

func TestSetupLeavesOtherHooksAlone(t *testing.T) {
	l := newLaptop(t)
	l.put(l.repo+"/.git/hooks/pre-commit", "#!/bin/sh\nmake lint\n")
	l.has(l.surehand(1, "keys", "--install-hook"), "surehand keys --staged")
	l.is(l.get(l.repo+"/.git/hooks/pre-commit"), "#!/bin/sh\nmake lint\n")
	l.sh(0, "git config core.hooksPath shared")
	l.has(l.surehand(1, "keys", "--install-hook"), "may be shared")
	l.is(l.get(l.repo+"/shared/pre-commit"), "")
}
