package result

// ControlEvent is something that a control did.
type ControlEvent struct{}

func (r *Result) controlsSection() section { return section{} }
