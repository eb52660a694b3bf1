package shell

import (
	"path"
	"strings"
)

// mention is words that may be paths, and the folder that they are read in.
type mention struct {
	dir   string
	words []string
}

func (w *walker) mention(words ...string) {
	w.verdict.mentions = append(w.verdict.mentions, mention{w.now.dir, words})
}

// Names returns a path, from root, that the script spells out as an argument or an input and that fits, or "".
// It cannot know what a program opens by itself, or what a wildcard finds.
func (v Verdict) Names(root string, fits func(path string) bool) string {
	for _, m := range v.mentions {
		for _, word := range m.words {
			// The second form is for --file=PATH, HEAD:PATH and @PATH.
			for _, name := range []string{word, word[strings.LastIndexAny(word, "=:@")+1:]} {
				if name == "" || isOption(name) {
					continue
				}
				if file, inside := strings.CutPrefix(resolve(m.dir, name), path.Clean(root)+"/"); inside && fits(file) {
					return show(file)
				}
			}
		}
	}
	return ""
}

// Changes is Names for the paths that the script is seen to write, move or remove.
func (v Verdict) Changes(root string, fits func(path string) bool) string {
	for _, touched := range v.touched {
		if file, inside := strings.CutPrefix(touched, path.Clean(root)+"/"); inside && fits(file) {
			return show(file)
		}
	}
	return ""
}
