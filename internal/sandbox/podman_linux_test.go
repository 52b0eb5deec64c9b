package sandbox

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// usePrivatePodman points Podman at a store and settings of the tests' own.
// runc and vfs are the choices that work on the most machines.
func usePrivatePodman() (cleanUp func(), err error) {
	root, err := os.MkdirTemp("/tmp", "podman-") // Podman limits the length of this path
	if err != nil {
		return nil, err
	}
	engine := fmt.Sprintf("[engine]\nruntime = 'runc'\ncgroup_manager = 'cgroupfs'\nevents_logger = 'none'\ntmp_dir = '%s/tmp'\n"+
		"[network]\nnetwork_config_dir = '%[1]s/networks'\n", root)
	storage := fmt.Sprintf("[storage]\ndriver = 'vfs'\ngraphroot = '%s/containers/storage'\nrunroot = '%[1]s/run'\n", root)
	err = errors.Join(
		os.WriteFile(root+"/containers.conf", []byte(engine), 0o600),
		os.WriteFile(root+"/storage.conf", []byte(storage), 0o600),
		os.Setenv("CONTAINERS_CONF", root+"/containers.conf"),
		os.Setenv("CONTAINERS_STORAGE_CONF", root+"/storage.conf"),
		os.Setenv("XDG_DATA_HOME", root),
		os.Setenv("XDG_RUNTIME_DIR", root),
		os.Unsetenv("CONTAINER_HOST"),
		os.Unsetenv(imageVariable))
	return func() {
		if _, err := os.Stat(root + "/containers/storage"); err == nil { // rootless Podman puts it here too
			_ = exec.Command("podman", "rmi", "--all", "--force").Run()
			_ = exec.Command("podman", "system", "migrate").Run() // ends this store's pause process
		}
		_ = os.RemoveAll(root)
	}, err
}

// importPythonImage makes an image of this machine's Python, so that no registry is needed.
func importPythonImage(t testing.TB) string {
	const name = "localhost/proofmark-test-python"
	stdlib, err := exec.Command(python, "-S", "-c", "import os; print(os.path.dirname(os.__file__), end='')").Output()
	must(t, err)
	files := []string{python, shell, cleanEnv}
	binaries := []string{python, shell, cleanEnv}
	must(t, filepath.WalkDir(string(stdlib), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "test" || entry.Name() == "site-packages":
			return fs.SkipDir
		case strings.HasSuffix(path, ".so") && strings.Contains(path, "lib-dynload"):
			files, binaries = append(files, path), append(binaries, path)
		case strings.HasSuffix(path, ".py") && entry.Type().IsRegular():
			files = append(files, path)
		}
		return nil
	}))
	libraries, _ := exec.Command("ldd", binaries...).Output()
	for _, match := range regexp.MustCompile(`(/\S+) \(0x`).FindAllSubmatch(libraries, -1) {
		files = append(files, string(match[1]))
		if filepath.Base(string(match[1])) == "libc.so.6" { // it loads this one to end a thread
			files = append(files, filepath.Join(filepath.Dir(string(match[1])), "libgcc_s.so.1"))
		}
	}

	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, path := range outermost(files) {
		content, err := os.ReadFile(path)
		must(t, err)
		must(t, writer.WriteHeader(&tar.Header{Name: path[1:], Mode: 0o755, Size: int64(len(content))}))
		_, err = writer.Write(content)
		must(t, err)
	}
	must(t, writer.Close())
	cmd := exec.Command("podman", "import", "--change", "ENV=FROM_IMAGE=1", "-", name)
	cmd.Stdin = &archive
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return name
}

func TestContainerHasNoOtherWritablePlace(t *testing.T) {
	onEach(t, []string{"podman", "podman-image"}, func(t *testing.T, s *Sandbox) {
		wantOutput(t, s, behave("write_everywhere"), "")
	})
}

func TestImageModeMountsOnlyPackages(t *testing.T) {
	s := openVariant(t, "podman-image")
	packages, other := t.TempDir(), t.TempDir()
	if !s.UsesImage() || s.GuestPath(packages) == packages {
		t.Fatal("not in image mode")
	}
	job := behave("read_files", s.GuestPath(packages), other, s.GuestPath(other))
	job.Path, job.Read, job.Packages = `C:\Python\python.exe`, []string{packages, other}, []string{packages}
	wantOutput(t, s, job, "read\nrefused\nrefused")
}
