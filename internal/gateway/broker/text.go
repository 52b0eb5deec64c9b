package broker

import (
	"io"
	"unicode/utf8"
)

// readText reads all of a source that must be UTF-8 and within a cap. The cause of a failed read is
// left out, as it could quote the source.
func readText(source io.Reader, maxBytes int, what string) (string, error) {
	content, err := io.ReadAll(io.LimitReader(source, int64(maxBytes)+1))
	switch {
	case err != nil:
		return "", refuse("%s could not be read to its end", what)
	case len(content) > maxBytes:
		return "", refuse("%s is over the limit of %d bytes (max_bytes)", what, maxBytes)
	case !utf8.Valid(content):
		return "", refuse("%s is not UTF-8 text", what)
	}
	return string(content), nil
}
