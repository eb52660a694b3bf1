package repo

import (
	"fmt"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// maxLimitWait is longer than a daily cap lasts. After a longer limit, a person has to resume.
const maxLimitWait = 48 * time.Hour

// Enter writes what the latest leg left into the record, and returns remarks on what it would not take.
func Enter(task *record.Record, work Work) (notes []string) {
	leg := task.Leg()
	// What a leg is known to have done is not forgotten because a later look finds less.
	if work.Err != nil && leg.Ended != "" {
		return nil
	}
	leg.Ended = work.Ending()
	if work.Err != nil {
		return nil
	}
	leg.Pin, leg.Idle = work.Pin, work.Idle
	if work.Result == nil || work.Idle {
		return nil
	}
	claimed := work.Result.Unverified()
	claimed.Used = work.Used()
	claimed.Baton = task.Briefing().MendV1(claimed.Baton)
	notes = task.Remember(claimed)
	// Intake's verdict stays in the results of legs that overrule it.
	declined := work.Result.Ended == result.Other && work.Result.Intake != nil && work.Result.Intake.Verdict == "decline" && len(work.Result.Changed) == 0
	leg.Used, leg.Declined = task.Memory.Used, !task.Asked && declined
	leg.PolicyStop = claimed.PolicyStop
	if len(task.Needs.Questions()) > 0 && leg.Questioned.IsZero() {
		leg.Questioned = time.Now().UTC().Truncate(time.Second)
	}
	if leg.Ended == result.Limit && claimed.ResumeAt.Before(leg.Started.Add(maxLimitWait)) {
		leg.ResumeAt = claimed.ResumeAt
	}
	if claimed.Image == config.Host {
		leg.Reach = record.Host // the run job's own variables can choose it
	}
	hosts, all := work.setupHosts()
	if !all {
		notes = append(notes, fmt.Sprintf("Not every host that setup used was kept: the task record takes at most %d, and only public ones.", maxSetupHosts))
	}
	if task.SetupHosts == nil && work.SetupHosts != nil && task.OnTrustedBase() {
		task.SetupHosts = append([]string{}, hosts...)
	}
	return notes
}
