package leg

import "context"

// checkBase is the whole of a leg whose base already holds the finished work.
func (l *Leg) checkBase(ctx context.Context) (err error) {
	if err := l.startAgentSandbox(ctx); err != nil {
		return cannot("The sandbox could not start: %v", err)
	}
	if l.beginning, err = l.agent.Begin(ctx); err != nil {
		return err
	}
	if err := l.measure(ctx); err != nil {
		return err
	}
	return l.verify(ctx)
}
