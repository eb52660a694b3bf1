package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// memory is in bytes, for a process and its living descendants.
type memory struct {
	// summed adds up their peak resident sizes, and shared does so too but counts a program's pages once, however many of them run it.
	summed, shared float64
}

func peakMemory(root int) (m memory) {
	programs := map[string]float64{}
	for pids := []string{strconv.Itoa(root)}; len(pids) > 0; pids = pids[1:] {
		dir := "/proc/" + pids[0]
		status, _ := os.ReadFile(dir + "/status") // one that has just ended counts as nothing
		program, _ := os.Readlink(dir + "/exe")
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
