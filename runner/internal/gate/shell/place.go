package shell

import (
	"path"
	"slices"
	"strings"
)

// Place is where a command runs: the workspace's root, $HOME and the task's own $TMPDIR.
type Place struct{ Dir, Home, Scratch string }

// Outside reports whether file, absolute or relative to Dir, lies in neither Dir nor Scratch. It follows no links.
func (p Place) Outside(file string) bool {
	if !path.IsAbs(file) {
		file = path.Join(p.Dir, file)
	}
	file = path.Clean(file)
	return !under(p.Dir, file) && !under(p.Scratch, file)
}

func under(dir, file string) bool {
	return dir != "" && strings.HasPrefix(file+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/")
}

// isStream reports whether writing to the resolved path stores nothing.
func isStream(file string) bool {
	return under("/dev/fd", file) || under("/proc/self/fd", file) ||
		slices.Contains([]string{"/dev/null", "/dev/zero", "/dev/full", "/dev/stdout", "/dev/stderr", "/dev/tty"}, file)
}

func isSocket(file string) bool { return under("/dev/tcp", file) || under("/dev/udp", file) }

func (w *walker) resolve(file string) string { return resolve("/", w.absolute(file)) }

// touches records that who changes file, or something under it.
func (w *walker) touches(who, file string) {
	file = w.resolve(file)
	switch {
	case file == anything:
		w.outside(who + " writes to a path that cannot be known beforehand")
	case w.place.Outside(file):
		w.outside(who + " writes to " + show(file) + ", outside the workspace")
	}
	w.verdict.touched = append(w.verdict.touched, file)
}

// opens is touches for a path that is opened to be written, and reports whether that is a file.
func (w *walker) opens(who, file string) bool {
	switch resolved := w.resolve(file); {
	case isStream(resolved):
		return false
	case isSocket(resolved):
		w.note(Remote, who+" opens a network connection")
		return false
	case under("/dev", resolved) && !under("/dev/shm", resolved):
		w.note(Destructive, who+" overwrites the device "+show(resolved))
	}
	w.touches(who, file)
	return true
}

// writes records that who puts text in file, or adds it at the end.
func (w *walker) writes(who string, kind Kind, file, text string) {
	if !w.opens(who, file) {
		return
	}
	step := Step{Kind: kind, Path: file}
	if exact(text) {
		step.Known, step.Text = true, text
	}
	if kind == Add {
		w.step(Append, who+" appends to "+show(file), step)
	} else {
		w.step(Write, who+" writes "+show(file), step)
	}
}
