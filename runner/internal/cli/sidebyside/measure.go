package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/surehand-dev/surehand/internal/modeltest"
)

const (
	task     = "Read the parts, and note each one."
	steps    = 30
	patience = 5 * time.Minute
)

// stepCommand takes turns to read, search and write. Each prints its number, so that the script can see that it ran.
func stepCommand(step int) string {
	format := [...]string{"cat parts.txt; echo step %d.", "grep -n 'part %d' parts.txt; echo step %[1]d.", "echo step %d. | tee -a notes.txt"}[step%3]
	return fmt.Sprintf(format, step)
}

type figures struct {
	start, step  time.Duration
	memory       memory
	requestBytes int
}

// trial is one run of a contender's, as the scripted model sees it.
type trial struct {
	contender
	mu sync.Mutex
	figures
	pid, requests  int
	began, replied time.Time
	fault          error
}

// measure keeps the contender's home in dir from one call to the next, and makes the repository anew.
func (c contender) measure(dir string) (figures, error) {
	repository, home := filepath.Join(dir, "repository"), filepath.Join(dir, "home")
	if err := errors.Join(newRepository(repository), os.MkdirAll(home, 0o700), writeFiles(home, c.home)); err != nil {
		return figures{}, err
	}
	t := &trial{contender: c}
	model := modeltest.NewServer(t.answer)
	defer model.Close()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()

	args, env := c.start(model.URL)
	var output strings.Builder
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = repository, &output, &output, time.Second
	// As a proxy the model refuses at once, so nothing leaves the machine and nobody waits.
	proxy := strings.TrimSuffix(model.URL, "/v1")
	cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+home, "SHELL=/bin/bash", "HTTPS_PROXY="+proxy, "HTTP_PROXY="+proxy, "NO_PROXY=127.0.0.1")
	t.mu.Lock()
	t.began = time.Now()
	err := cmd.Start()
	if err == nil {
		t.pid = cmd.Process.Pid
		t.mu.Unlock()
		err = cmd.Wait()
		t.mu.Lock()
	}
	defer t.mu.Unlock()
	notes, _ := os.ReadFile(filepath.Join(repository, "notes.txt"))
	if written := strings.Count(string(notes), "\n"); t.requests != steps+1 || written != steps/3 {
		err = errors.Join(err, fmt.Errorf("it made %d requests and %d notes, not %d and %d", t.requests, written, steps+1, steps/3))
	}
	err = errors.Join(err, t.fault)
	if err != nil {
		return figures{}, fmt.Errorf("%w\n%s", err, &output)
	}
	return t.figures, nil
}

// answer times a step from the reply to the next request, which leaves out the model's own work.
func (t *trial) answer(request modeltest.Request) modeltest.Turn {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer func() { t.requests, t.replied = t.requests+1, time.Now() }()
	if t.requests == 0 {
		t.figures.start, t.requestBytes = request.At.Sub(t.began), request.Bytes
	} else {
		t.step += request.At.Sub(t.replied) / steps
		if !strings.Contains(lastResult(request), fmt.Sprintf("step %d.", t.requests-1)) {
			t.fault = fmt.Errorf("step %d gave %.300q", t.requests-1, lastResult(request))
		}
	}
	if t.requests < steps {
		return modeltest.Turn{Calls: []modeltest.Call{{Name: t.shell.Name, Arguments: fmt.Sprintf(t.shell.Arguments, stepCommand(t.requests))}}}
	}
	t.memory = peakMemory(t.pid)
	return modeltest.Say("Done.")
}

func lastResult(request modeltest.Request) (text string) {
	for _, message := range request.Messages {
		if message.Role == "tool" {
			text = message.Text
		}
	}
	return text
}

func newRepository(dir string) error {
	var parts strings.Builder
	for part := range 40 {
		fmt.Fprintf(&parts, "This is part %d of forty.\n", part)
	}
	if err := errors.Join(os.RemoveAll(dir), writeFiles(dir, map[string]string{"parts.txt": parts.String()})); err != nil {
		return err
	}
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm Start")
	git.Dir = dir
	if output, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func writeFiles(dir string, files map[string]string) (err error) {
	for name, content := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	return err
}

// memory is in bytes, for a process and its living descendants.
type memory struct {
	// summed adds up their peak resident sizes, and shared does so too but counts a program's pages once, however many of them run it.
	summed, shared float64
}

func peakMemory(root int) (m memory) {
	programs := map[uint64]float64{}
	for pids := []string{strconv.Itoa(root)}; len(pids) > 0; pids = pids[1:] {
		dir := "/proc/" + pids[0]
		status, _ := os.ReadFile(dir + "/status") // one that has just ended counts as nothing
		var file syscall.Stat_t
		_ = syscall.Stat(dir+"/exe", &file) // a sandbox has the same file at another path
		program := file.Ino
		peak, mapped := statusBytes(status, "VmHWM"), statusBytes(status, "RssFile")
		m.summed, m.shared, programs[program] = m.summed+peak, m.shared+peak-mapped, max(programs[program], mapped)
		lists, _ := filepath.Glob(dir + "/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			pids = append(pids, strings.Fields(string(children))...)
		}
	}
	for _, mapped := range programs {
		m.shared += mapped
	}
	return m
}

func statusBytes(status []byte, name string) float64 {
	match := regexp.MustCompile(name + `:\s+(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return kibibytes * 1024
}
