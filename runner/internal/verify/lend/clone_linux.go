package lend

import (
	"errors"
	"os"
)

func clone(*os.File, string) error { return errors.ErrUnsupported }
