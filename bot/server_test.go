package bot

import (
	"fmt"
	"strings"
	"testing"
)

func TestEnterpriseServerIsRefused(t *testing.T) {
	t.Setenv("SUREHAND_HOME", t.TempDir())
	t.Setenv("GITHUB_SERVER_URL", "https://github.example.com")
	t.Setenv("GITHUB_API_URL", "https://github.example.com/api/v3")
	for _, err := range []error{(&setupCommand{URL: "https://bot.example.com"}).Validate(), new(serveCommand).Run(t.Context())} {
		if !strings.Contains(fmt.Sprint(err), "Enterprise Server is not supported") {
			t.Errorf("got %v", err)
		}
	}
}
