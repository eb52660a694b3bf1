// Command sidebyside runs Surehand, Claude Code, Codex and OpenCode on the same scripted task, and prints what each
// costs by itself. .ci/side-by-side installs the others and starts it. It needs Linux.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
)

func main() {
	rounds := flag.Int("rounds", 7, "how often each agent does the task, after one run to warm up")
	surehand := flag.String("surehand", "surehand", "the binary to measure")
	flag.Parse()
	log.SetFlags(0)
	if err := compare(os.Stdout, contenders(*surehand), max(*rounds, 1)); err != nil {
		log.Fatal(err)
	}
}

// compare takes the contenders in turn, so that a busy moment is shared among them.
func compare(out io.Writer, all []contender, rounds int) error {
	dir, err := os.MkdirTemp("", "side-by-side")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	runs := make([][]figures, len(all))
	for round := range rounds + 1 {
		for i, c := range all {
			measured, err := c.measure(filepath.Join(dir, fmt.Sprint(i)))
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			if round > 0 {
				runs[i] = append(runs[i], measured)
			}
		}
	}
	return printTable(out, all, runs)
}

// printTable gives medians, and compares each of ours with the best of the others.
func printTable(out io.Writer, all []contender, runs [][]figures) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\t")
	for _, c := range all {
		fmt.Fprint(table, c.name, "\t")
	}
	for _, c := range all {
		if c.ours {
			fmt.Fprint(table, "best other / ", c.name, "\t")
		}
	}
	fmt.Fprintln(table)
	for _, row := range []struct {
		name string
		of   func(figures) float64
	}{
		{"Time to first request, ms", func(f figures) float64 { return f.start.Seconds() * 1000 }},
		{"Time per step, ms", func(f figures) float64 { return f.step.Seconds() * 1000 }},
		{"Peak memory, MB", func(f figures) float64 { return f.memory.shared / 1e6 }},
		{"Peak memory summed, MB", func(f figures) float64 { return f.memory.summed / 1e6 }},
		{"First request, KB", func(f figures) float64 { return float64(f.requestBytes) / 1000 }},
	} {
		fmt.Fprint(table, row.name, "\t")
		best := math.Inf(1)
		var ours []float64
		for i, c := range all {
			value := median(runs[i], row.of)
			fmt.Fprintf(table, "%.1f\t", value)
			if c.ours {
				ours = append(ours, value)
			} else {
				best = min(best, value)
			}
		}
		for _, value := range ours {
			fmt.Fprintf(table, "%.1f\t", best/value)
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

func median(runs []figures, of func(figures) float64) float64 {
	var values []float64
	for _, run := range runs {
		values = append(values, of(run))
	}
	slices.Sort(values)
	return values[len(values)/2]
}
