package snapshot

// Restored is what the agent must be told after a restore.
type Restored struct {
	// Lost lists top folders and files that existed at the last save, were not kept, and are not there now.
	Lost []string `json:"lost"`
}
