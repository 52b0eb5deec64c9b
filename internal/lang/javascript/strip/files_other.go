//go:build !linux

package strip

import "errors"

func forbidFiles() error { return errors.ErrUnsupported }
