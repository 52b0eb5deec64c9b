//go:build !linux

package sandbox

// Init must be called first in main and in TestMain. It has work to do only on Linux.
func Init() {}

func newNative(string) (backend, error) {
	return nil, curable{"it needs Linux", "use podman or docker"}
}
