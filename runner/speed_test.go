package runner_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/runner/modeltest"
)

// samples holds a benchmark's figures by unit.
type samples map[string][]float64

func (s samples) add(unit string, value float64) { s[unit] = append(s[unit], value) }

func (s samples) addTime(unit string, d time.Duration) { s.add(unit, d.Seconds()*1000) }

// report gives medians, which a busy machine disturbs less than means.
func (s samples) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, values := range s {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

// cpu includes the worker and every command, since each process waits for its children.
func (e *execution) cpu() time.Duration {
	return e.cmd.ProcessState.UserTime() + e.cmd.ProcessState.SystemTime()
}

// BenchmarkStart times a first run ever, so it includes creating the ledger.
func BenchmarkStart(b *testing.B) {
	figures := samples{}
	for b.Loop() {
		w := newWorld(b, broken)
		w.play()
		began := time.Now()
		run := w.run(0, "--image", "host")
		first := w.model.Requests()[0]
		figures.addTime("ms-to-request", first.At.Sub(began))
		figures.addTime("cpu-ms/run", run.cpu())
		figures.add("request-bytes", float64(first.Bytes))
	}
	figures.report(b)
}

func BenchmarkSteps(b *testing.B) {
	for _, size := range []struct{ steps, bytes int }{{50, 10}, {199, 10}, {50, 4000}} {
		b.Run(fmt.Sprintf("%dx%dB", size.steps, size.bytes), func(b *testing.B) {
			figures := samples{}
			for b.Loop() {
				measureSteps(b, size.steps, size.bytes, figures)
			}
			figures.report(b)
		})
	}
}

func measureSteps(b *testing.B, steps, outputBytes int, figures samples) {
	w := newWorld(b, broken)
	statuses := make(chan [2]string, 1)
	w.script(func(request modeltest.Request) modeltest.Turn {
		if step := len(request.Messages) / 2; step < steps {
			return bash(fmt.Sprintf("printf %%%ds $PPID # step %d", outputBytes, step))
		}
		// Both processes are still alive, and a command's parent is the worker.
		worker := processStatus(strings.TrimSpace(request.Messages[len(request.Messages)-1].Text))
		statuses <- [2]string{worker, processStatus(statusField(worker, "PPid"))}
		return modeltest.Say("Done.")
	})
	run := w.run(0, "--image", "host")
	equal(b, "the commands that ran", run.Actions.Reads, steps)
	requests := w.model.Requests()
	figures.addTime("ms/step", requests[steps].At.Sub(requests[0].At)/time.Duration(steps))
	figures.addTime("cpu-ms/step", run.cpu()/time.Duration(steps))

	var peaks, private, program float64
	for _, status := range <-statuses {
		megabytes := func(name string) float64 {
			kibibytes, err := strconv.ParseFloat(statusField(status, name), 64)
			must(b, err)
			return kibibytes * 1024 / 1e6
		}
		peaks += megabytes("VmHWM")
		private += megabytes("VmHWM") - megabytes("RssFile")
		program = max(program, megabytes("RssFile"))
	}
	figures.add("MB", private+program)
	figures.add("MB-summed", peaks)
}

// processStatus is empty if there is no such process.
func processStatus(pid string) string {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	return string(status)
}

func statusField(status, name string) string {
	if match := regexp.MustCompile(name + `:\s+(\d+)`).FindStringSubmatch(status); match != nil {
		return match[1]
	}
	return ""
}

// BenchmarkFloor does what a step cannot avoid, without Surehand: a synced write, a shell, and another synced write.
func BenchmarkFloor(b *testing.B) {
	file, err := os.Create(filepath.Join(b.TempDir(), "log"))
	must(b, err)
	defer file.Close()
	record := func() {
		_, err := file.Write(make([]byte, 4096))
		must(b, errors.Join(err, file.Sync()))
	}
	figures := samples{}
	for b.Loop() {
		began := time.Now()
		for range 50 {
			record()
			must(b, exec.Command("bash", "-c", "echo $PPID").Run())
			record()
		}
		figures.addTime("ms/step", time.Since(began)/50)
	}
	figures.report(b)
}
