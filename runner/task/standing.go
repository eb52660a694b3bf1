package task

// Standing is where a task stands after its latest leg. Its value is what people are shown.
type Standing string

// The standings. A task on one machine has only some, since nothing delivers it or carries it on.
const (
	Running       Standing = "running"
	Waiting       Standing = "waiting on you"
	Done          Standing = "done"
	Answered      Standing = "answered"
	CheckFailed   Standing = "the check failed"
	NotFinished   Standing = "not finished"
	NotDelivered  Standing = "not delivered"
	Continuing    Standing = "going on in a new run"
	Paused        Standing = "paused"
	AtLimit       Standing = "paused at a limit"
	Stopped       Standing = "stopped"
	PolicyStopped Standing = "stopped by its provider"
	Declined      Standing = "declined"
	Denied        Standing = "the plan was denied"
	EndedEarly    Standing = "ended early"
	Died          Standing = "died"
)

// Final reports whether there is nothing to carry on from.
func (s Standing) Final() bool {
	return s == Done || s == Answered || s == Denied || s == PolicyStopped
}
