package cli

import (
	"encoding/json"
	"io"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/local/service"
)

type schemaCommand struct {
	Name string `arg:"" help:"request or result."`
}

func (c *schemaCommand) Run(stdout io.Writer) error {
	schema, err := service.Schema(c.Name)
	if err != nil {
		return fault.Usage(err)
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(schema)
}
