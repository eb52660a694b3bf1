package policy

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config/providers"
)

var update = flag.Bool("update", false, "write the providers' names into the schema")

func TestTheSchemaNamesEveryProvider(t *testing.T) {
	names := regexp.MustCompile(`("PROVIDER/NAME\.", "type": "string", "pattern": "\^\()[^)]*`)
	if found := len(names.FindAllString(Schema, -1)); found != 4 {
		t.Fatalf("the schema has %d patterns for a model, want 4", found)
	}
	made := names.ReplaceAllString(Schema, "${1}"+strings.Join(providers.Names(), "|"))
	if *update {
		if err := os.WriteFile("surehand.schema.json", []byte(made), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if made != Schema {
		t.Error("the schema is out of date: run go test ./runner/internal/cli/policy -update")
	}
}
