package process

import (
	"fmt"
	"os"
	"strings"
)

// Signature tells this process from every other, on any machine. It is empty where the system cannot say.
func Signature() string {
	self, alive := inspect(os.Getpid())
	if !alive || viewpoint() == "" {
		return ""
	}
	return viewpoint() + " " + self.String()
}

// Lives reports whether the process with that signature still runs. known is false if it cannot be seen from here.
func Lives(signature string) (alive, known bool) {
	var signer identity
	view, rest, _ := strings.Cut(signature, " ")
	if _, err := fmt.Sscanf(rest, "%d@%d", &signer.pid, &signer.started); err != nil || view == "" || view != viewpoint() {
		return false, false
	}
	now, alive := inspect(signer.pid)
	return alive && now.identity == signer, true
}

// viewpoint is the same for processes that see each other under the same ids.
func viewpoint() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	// A /proc that was mounted for another namespace shows other ids.
	self, _ := os.Readlink("/proc/self")
	if len(boot) == 0 || namespace == "" || self != fmt.Sprint(os.Getpid()) {
		return ""
	}
	return fmt.Sprintf("%s/%s/%d", strings.TrimSpace(string(boot)), namespace, os.Getuid())
}
