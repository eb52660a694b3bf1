package description

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/surehand-dev/surehand/runner/text"
)

// A description from before the markers has no prints, so its report is known by its wording. That wording is a stored
// format: it does not follow the present report's. A line in doubt counts as a person's.

type unmarkedSection struct {
	title string
	// quotes means that it can hold fenced text.
	quotes bool
	lines  *regexp.Regexp
}

var unmarkedVerdict = text.Pattern(`^## (?:PASS|FAIL|NOT CHECKED)(?: · (?:change refused|not delivered|needs you|continuing|ended early|no change))?$`)

// unmarkedSections are in the report's order. The first stands under the verdict.
var unmarkedSections = sync.OnceValue(func() []unmarkedSection {
	words := strings.NewReplacer("CODE", "`.+`", "TIME", `[\d.hms]+`, "NUMBER", `[\d,]+`, "LINK", `\(<[^<>]+>\)`,
		"ENDING", `(?:could not run, because setup failed|timed out after [\d.hms]+|failed with exit code -?\d+|passed)`)
	section := func(title string, quotes bool, lines ...string) unmarkedSection {
		lines = append(lines, `- and \d+ more`, `_This report was shortened\. The result's JSON has all of it\._`)
		return unmarkedSection{title, quotes, regexp.MustCompile(`^(?:` + words.Replace(strings.Join(lines, "|")) + `)$`)}
	}
	return []unmarkedSection{
		section("", true,
			`(?:Surehand ran CODE on this exact tree, and it passed in TIME|CODE ENDING|CODE passed, but that run does not vouch for this tree`+
				`|The check's details were not recorded|No check counts, because a control has stopped the work`+
				`|The (?:work|change) was not checked, because [a-z ]+(?:\. Set CODE to the command that tests this project)?|The change was not checked: CODE did not run on it)\.`+
				`(?: It \*\*passed before the change(?: too)?\*\*(?:, so this alone does not show that the task is done)?\.| (?:On the base|Before the change), the check ENDING\.)?`,
			`\*\*The run (?:paused|reached a limit|crashed|was stopped|ended early)\.\*\*.*`,
			`No change (?:was made|was handed over|has been collected so far)(?:, so there is no branch and no pull request)?\.`,
			`Surehand has started the next run of this task, which carries on from here\.`, `To carry on, (?:copy|run) .*CODE(?: as its task)?\.?`, `\[(?:Draft p|P)ull request\]LINK`,
			`This run was \*\*not sandboxed\*\*: its image is the host itself\.`),
		section("Needs you", true, `To answer, (?:copy|run|comment) .*`, `(?:- )?\*\*(?:Approval:|Did this take effect\?|Question:|This is not the whole action:)\*\*.*`,
			`And \d+ more\.`, `Once you have answered, CODE carries on\.`),
		section("Plan (proposed by the model)", true, `Goal: .*`, `- (?:Not a goal|Constraint): .*`, `The model proposed these criteria .* outcome\.`,
			`\| (?:Met|not run|yes|\*\*no\*\*) \|.*\|`, `(?:\|---)+\|`, `CODE:`),
		section("Review (a model's opinion)", true, `\*\*The review of this change is missing:\*\*.*`, `NUMBER read-only reviewers? with a fresh context, .*\.`,
			`Round \d+ sent the agent back with:`, `It (?:changed the code|\*\*left the code as it was\*\*), and said:`, `- (?:Minor:|\*\*Blocking:\*\*) .*`),
		section("Changed", false, `NUMBER files, \+\d+ -\d+(?:, \d+ flagged for a closer look)?\.`, `Left out of the change:`,
			`- CODE(?: added| deleted)?(?: \+\d+ -\d+)?(?: ⚑ [a-z, ]+)?`, `- CODE: .*`),
		section("Controls", false, `- CODE .*`),
		section("Remote effects", false, `- CODE: CODE(?: \*\*\(outcome unknown\)\*\*)?`, `And NUMBER earlier ones?, listed in the result's JSON\.`),
		section("Agent said (unverified)", true),
		section("Cited", false, `For each of these claims, .* bear it out\.`, `- .* → .*`),
		section("Open questions", false, `- .*\(Its citation does not resolve: .*\)`),
		section("Baton (unverified)", true, `(?:Goal|Done|Next|Dead ends):`),
		section("Used", false, `Cost .* · NUMBER tokens?(?: \(NUMBER cached\))? · TIME`, `Task CODE(?: · \[Run log\]LINK)?`,
			`(?:Preset CODE\. ?)?(?:Intake rated the task \w+\. ?)?(?:This is (?:attempt \d+|the first) of at most .*(?:the check|attempts)\.)?`),
		section("Actions", false, `NUMBER tool calls?: \d+ read, \d+ local, \d+ remote(?:, \d+ not run)?\.`),
		section("Refused hosts", false, `- CODE, NUMBER times?\.(?: To allow it, add to the config: CODE)?`),
		section("Notes", false, `- (?:The (?:base branch \S+ (?:has moved since|was deleted while) the task|review covers only|conversation of leg|list of changed files covers`+
			`|run job (?:handed over|reported a check)|next leg could not|agent's baton|task record could not|agent was given|check (?:also saw what|ran without)`+
			`|(?:subagents|lessons) are not used|last checkpoint could not|files that were overwritten)|Setup changed tracked`+
			`|This (?:leg (?:merged|pushed nothing)|hard task|would be a draft)|Someone pushed to the branch during|Someone else has pushed to \S+ This leg`+
			`|Not (?:every (?:host that setup|effect and)|all of github\.labels)|No further leg was|Leg \d+ (?:left no checkpoint|was on a laptop)|It was stopped by`+
			`|Whether the (?:base branch has moved|pull request is a draft) could not|Remove the cause; then)\b.*`),
	}
})

// byWording marks the lines of a report that has no prints.
func byWording(lines []string) []bool {
	ours, sections := make([]bool, len(lines)), unmarkedSections()
	text := func(i int) string { return strings.TrimSpace(lines[i]) }
	start := slices.IndexFunc(lines, func(line string) bool { return unmarkedVerdict().MatchString(strings.TrimSpace(line)) })
	if start < 0 {
		return ours
	}
	ours[start] = true
	// A quote is ours only right after a line of ours.
	afterOurs := true
	for i := start + 1; i < len(lines); i++ {
		line := text(i)
		next := slices.IndexFunc(sections[1:], func(s unmarkedSection) bool { return line == "### "+s.title })
		switch {
		case line == "":
			continue
		case strings.HasPrefix(line, "```"):
			fence := line[:len(line)-len(strings.TrimLeft(line, "`"))]
			length := slices.IndexFunc(lines[i+1:], func(other string) bool { return strings.TrimSpace(other) == fence })
			quoted := length >= 0 && sections[0].quotes && line == fence+"text" && afterOurs
			for last := i + length + 1; i <= last; i++ {
				ours[i] = quoted
			}
			i--
		case next >= 0 && hasLine(lines[i+1:], sections[next+1]):
			ours[i], sections = true, sections[next+1:]
		default:
			ours[i] = sections[0].lines.MatchString(line)
		}
		afterOurs = ours[i] && !strings.HasPrefix(line, "```")
	}
	return ours
}

// hasLine reports whether a heading has one of its section's lines under it, which a person's "### Notes" has not.
func hasLine(rest []string, section unmarkedSection) bool {
	for _, line := range rest {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			break
		}
		if line != "" && section.lines.MatchString(line) || section.quotes && strings.HasPrefix(line, "```") {
			return true
		}
	}
	return false
}
