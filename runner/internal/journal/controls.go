package journal

// Controls is the state of the config's controls.
type Controls struct{}
