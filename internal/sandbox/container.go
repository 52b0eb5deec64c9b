package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// emptyImage holds nothing: the host's own program is mounted into it.
	emptyImage = "localhost/proofmark-empty:1"
	// engineTimeout bounds the commands that should answer at once, so that a hung daemon is an error.
	engineTimeout = time.Minute
)

// container confines a guest through the command line of Podman or Docker.
type container struct {
	engine, binary string
	user           string // the guest's uid:gid, which is this user on the host
	image          *Image // nil when guests run the host's programs
}

func newContainer(ctx context.Context, engine string, choice imageChoice, options Options) (backend, error) {
	binary, err := exec.LookPath(engine)
	if err != nil {
		return nil, curable{"it is not installed", "install " + engine}
	}
	c := &container{engine: engine, binary: binary, user: "0:0"}
	switch {
	case engine == "docker":
		security, err := c.ask(ctx, nil, "info", "--format", "{{.SecurityOptions}}")
		if err != nil {
			return nil, err
		}
		if runtime.GOOS == "linux" && !strings.Contains(security, "rootless") {
			c.user = fmt.Sprintf("%d:%d", os.Geteuid(), os.Getegid())
		}
	case choice.isWanted():
		if _, err := c.ask(ctx, nil, "version"); err != nil {
			return nil, err
		}
	}
	if choice.isWanted() && !options.onlyEngine {
		if c.image, err = c.provide(ctx, choice, options); err != nil {
			return nil, imageError{err}
		}
	}
	return c, nil
}

func (c *container) name() string       { return c.engine }
func (c *container) guestImage() *Image { return c.image }

func (*container) containsSuites() bool { return true }

func (c *container) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.binary, args...)
	cmd.SysProcAttr = ownProcessGroup()
	cmd.WaitDelay = time.Second
	return cmd
}

// ask runs a short command of the engine's, and returns its output.
func (c *container) ask(ctx context.Context, input []byte, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	cmd := c.command(ctx, args...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if failure := new(exec.ExitError); errors.As(err, &failure) {
		err = fmt.Errorf("`%s %s` failed: %s", c.engine, args[0], cmp.Or(lastLine(string(failure.Stderr)), err.Error()))
	}
	return string(output), err
}

func (c *container) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	if c.image != nil {
		if err := c.probeGuest(ctx); err != nil {
			return curable{err.Error(), fmt.Sprintf("check that `%s run %s` works, and that the image has %s and %s", c.engine, c.image.Name, shell, cleanEnv)}
		}
		return nil
	}
	if runtime.GOOS != "linux" {
		return nil // only Survey comes here, with no image to try
	}
	if _, err := c.ask(ctx, nil, "image", "inspect", emptyImage); err != nil {
		emptyArchive := make([]byte, 1024)
		if _, err := c.ask(ctx, emptyArchive, "import", "-", emptyImage); err != nil {
			return err
		}
	}
	return c.probeGuest(ctx)
}

// probeScript uses only the shell's built-ins. It must end by failing to fork.
const probeScript = `
echo >file || { echo "let the probe write to its scratch folder"; exit; }
echo >/canary && { echo "stop the probe from writing outside its scratch folder"; exit; }
while read -r key value; do
	case $key$value in CapEff:*[!0]*) echo "drop the probe's capabilities"; exit; esac
done </proc/self/status
{ read -r _; read -r _ && { echo "cut the probe off from the network"; exit; }; } </proc/net/route
printf confined
(printf ", but forked")
exit
`

func (c *container) probeGuest(ctx context.Context) error {
	process, err := c.launch(ctx, Job{
		Path: shell, ImageProgram: shell, Args: []string{"-c", probeScript},
		Limits: Limits{Memory: DefaultMemory, Scratch: DefaultScratch},
	})
	if err != nil {
		return err
	}
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, stderrKept))
	exit := process.Wait()
	switch answer := lastLine(string(output)); answer {
	case "confined":
		return nil
	case "confined, but forked":
		return errors.New("it did not stop the probe from forking")
	case "":
		return fmt.Errorf("the probe ended with %s", describe(exit))
	default:
		return fmt.Errorf("it did not %s", answer)
	}
}

func (c *container) start(ctx context.Context, job Job) (*Process, error) {
	if c.image != nil && job.ImageProgram == "" {
		return nil, errors.New("the job names no program in the image")
	}
	if job.Suite {
		job.Read = slices.Concat(job.Read, suitePaths, []string{job.Tree})
		job.Packages = slices.Concat(job.Packages, []string{job.Tree})
	}
	return c.launch(ctx, job)
}
