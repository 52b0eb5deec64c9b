//go:build !linux

package sandbox

func newNative(string) (backend, error) {
	return nil, curable{"it needs Linux", "use podman or docker"}
}
