// Package simulation plays the workflow without GitHub: each job is a real process of this program, with the token
// and the variables that the workflow gives it, talking to the stand-in. The demo and the tests use it.
package simulation

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/workflows"
)

// Maintainer is the login that starts the runs, unless a run names another.
const Maintainer = "maintainer"

// permissions mirrors the workflow that init writes.
var permissions = map[string]map[string]string{
	"admit":   {"contents": "write", "issues": "write", "pull-requests": "write", "actions": "write", "checks": "read"},
	"run":     {"contents": "read", "actions": "read"},
	"publish": {"contents": "write", "issues": "write", "pull-requests": "write", "actions": "write", "statuses": "write"},
}

// Stage is a repository on the stand-in, and the machines that its jobs run on.
type Stage struct {
	*githubtest.Server
	// Program is the surehand binary.
	Program string
	// PushToken, if set, is the input push-token of publish. TokenFor makes an App's.
	PushToken string
	dir       string
	// dispatched counts the dispatches that NextDispatch has handed out.
	dispatched int
}

// New serves a repository whose main branch holds files. Everything is kept under dir.
func New(dir, program string, files map[string]string) (*Stage, error) {
	server, err := githubtest.NewServer(filepath.Join(dir, "github"))
	if err != nil {
		return nil, err
	}
	server.SetRole(Maintainer, "write")
	if _, err := server.Commit("main", files); err != nil {
		server.Close()
		return nil, err
	}
	return &Stage{Server: server, Program: program, dir: dir}, nil
}

// Job is one job of a run, on a machine of its own.
type Job struct {
	*exec.Cmd
	// Disk is the machine's only folder.
	Disk string
	log  strings.Builder
}

// Job prepares a job with the action's inputs.
func (s *Stage) Job(ctx context.Context, run githubtest.Run, step string, inputs map[string]string) (*Job, error) {
	disk, err := os.MkdirTemp(s.dir, step+"-")
	if err != nil {
		return nil, err
	}
	event := cmp.Or(run.Event, &githubtest.Event{Name: "workflow_dispatch", Ref: "refs/heads/main", Payload: []byte(`{"ref": "refs/heads/main"}`)})
	eventPath := filepath.Join(disk, "event.json")
	if err := os.WriteFile(eventPath, event.Payload, 0o644); err != nil {
		return nil, err
	}
	s.AddJob(run.ID, step, false)
	job := &Job{Cmd: exec.CommandContext(ctx, s.Program, "action"), Disk: disk}
	job.Dir, job.Stdout, job.Stderr = disk, &job.log, &job.log
	job.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + disk, "TMPDIR=" + disk, "GITHUB_ACTIONS=true", "GITHUB_WORKSPACE=" + filepath.Join(disk, "workspace"),
		"GITHUB_API_URL=" + s.APIURL, "GITHUB_SERVER_URL=" + s.URL, "GITHUB_REPOSITORY=" + s.Repository, "GITHUB_ACTOR=" + cmp.Or(run.Actor, Maintainer),
		"GITHUB_EVENT_NAME=" + event.Name, "GITHUB_EVENT_PATH=" + eventPath, "GITHUB_REF=" + event.Ref,
		"GITHUB_WORKFLOW_REF=" + s.Repository + "/" + workflows.WorkflowPath + "@" + event.Ref,
		fmt.Sprint("GITHUB_RUN_ID=", run.ID), fmt.Sprint("GITHUB_RUN_ATTEMPT=", run.Attempt),
		"GITHUB_OUTPUT=" + filepath.Join(disk, "output"), "GITHUB_STEP_SUMMARY=" + filepath.Join(disk, "summary"),
		"ACTIONS_RESULTS_URL=" + run.ResultsURL, "ACTIONS_RUNTIME_TOKEN=" + run.RuntimeToken,
		"INPUT_STEP=" + step, "INPUT_GITHUB-TOKEN=" + s.Token(permissions[step]),
	}
	if step == "publish" && s.PushToken != "" {
		job.Env = append(job.Env, "INPUT_PUSH-TOKEN="+s.PushToken)
	}
	for name, value := range inputs {
		job.Env = append(job.Env, "INPUT_"+strings.ToUpper(name)+"="+value)
	}
	return job, nil
}

// Log is what the job printed.
func (j *Job) Log() string { return j.log.String() }

// Green reports whether the job has ended in success.
func (j *Job) Green() bool { return j != nil && j.ProcessState != nil && j.ProcessState.Success() }

// Summary is the job's summary page.
func (j *Job) Summary() string {
	summary, _ := os.ReadFile(filepath.Join(j.Disk, "summary")) // a job need not write one
	return string(summary)
}

// Outputs reads the job's outputs as the runner does.
func (j *Job) Outputs() map[string]string {
	content, _ := os.ReadFile(filepath.Join(j.Disk, "output"))
	outputs := map[string]string{}
	for rest := string(content); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if name, delimiter, found := strings.Cut(line, "<<"); found {
			var value string
			value, rest, _ = strings.Cut("\n"+rest, "\n"+delimiter+"\n")
			outputs[name] = strings.TrimPrefix(value, "\n")
		}
	}
	return outputs
}

// Jobs are those of one attempt of a run. Run and Publish are nil if the task was not admitted.
type Jobs struct {
	Admit, Run, Publish *Job
}

// Play takes a run through the workflow. Each job is passed to execute, which runs it and may meddle with it.
// To re-run all jobs, play the run that Rerun returns.
func (s *Stage) Play(ctx context.Context, run githubtest.Run, inputs map[string]string, execute func(step string, job *Job)) (Jobs, error) {
	return s.PlayFailed(ctx, run, inputs, Jobs{}, execute)
}

// PlayFailed is "Re-run failed jobs": it plays the first job of earlier that is not green, and those after it.
func (s *Stage) PlayFailed(ctx context.Context, run githubtest.Run, inputs map[string]string, earlier Jobs, execute func(step string, job *Job)) (Jobs, error) {
	jobs, conclusion, again := earlier, "success", false
	defer func() { s.FinishRun(run.ID, conclusion) }()
	for _, step := range []struct {
		name string
		job  **Job
	}{{"admit", &jobs.Admit}, {"run", &jobs.Run}, {"publish", &jobs.Publish}} {
		again = again || !(*step.job).Green()
		if !again {
			continue
		}
		if step.name != "admit" {
			admitted := jobs.Admit.Outputs()
			if !jobs.Admit.Green() || admitted["admitted"] != "true" {
				*step.job = nil
				s.AddJob(run.ID, step.name, true)
				continue
			}
			inputs = map[string]string{"task-id": admitted["task-id"]}
		}
		job, err := s.Job(ctx, run, step.name, inputs)
		if err != nil {
			conclusion = "failure"
			return jobs, err
		}
		*step.job = job
		if execute(step.name, job); !job.Green() {
			conclusion = "failure"
		}
	}
	return jobs, nil
}

// NextDispatch returns the oldest run that a job has dispatched and that it has not returned before. Pass its Run
// and Inputs to Play.
func (s *Stage) NextDispatch() (githubtest.Dispatch, bool) {
	all := s.Dispatches()
	if s.dispatched == len(all) {
		return githubtest.Dispatch{}, false
	}
	s.dispatched++
	return all[s.dispatched-1], true
}
