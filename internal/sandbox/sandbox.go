// Package sandbox is the only place that starts untrusted code.
//
// A guest gets no network, no forks, no inherited environment, a read-only
// view of the paths its Job grants, and one capped scratch folder. It does not
// outlive this process. A test suite gets more room inside the same walls.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/scratch"
)

// A backend is one way to confine a guest.
type backend interface {
	name() string
	guestImage() *Image
	containsSuites() bool
	// probe tries the confinement for real, and fails unless every canary is stopped.
	probe(ctx context.Context) error
	start(ctx context.Context, job Job) (*Process, error)
}

// Sandbox starts guests on one back end. It is safe for concurrent use.
type Sandbox struct{ backend backend }

// Probe is the state of one back end on this machine.
type Probe struct {
	Name string
	Err  error  // nil when the back end works
	Cure string // what would mend it; empty when it works
}

// Names lists the back ends in the order in which Open tries them.
func Names() []string { return []string{"namespaces", "landlock", "podman", "docker"} }

// Options say which sandbox to open.
type Options struct {
	Backend string // empty, "auto", or one of Names
	// Image is the setting sandbox.image: an image's name, "auto" or "auto:BASE". Empty means "auto" except on Linux.
	Image string
	// Recipe is called only if an image is to be built. An empty base leaves the choice to it.
	Recipe  func(base string) (Recipe, error)
	NoBuild bool              // use only an image that was built earlier
	Say     func(line string) // hears how a pull or a build goes; may be nil

	onlyEngine bool // pull and build nothing
}

func (o Options) say(line string) {
	if o.Say != nil {
		o.Say(line)
	}
}

// Open is OpenWith for a caller that has no project.
func Open(ctx context.Context, name string) (*Sandbox, error) {
	return OpenWith(ctx, Options{Backend: name})
}

// OpenWith returns the first back end that passes a live probe.
func OpenWith(ctx context.Context, options Options) (*Sandbox, error) {
	name := options.Backend
	candidates := Names()
	switch {
	case slices.Contains(candidates, name):
		candidates = []string{name}
	case name != "" && name != "auto":
		return nil, fmt.Errorf("there is no sandbox named %q; choose auto, %s", name, strings.Join(candidates, ", "))
	}
	choice, err := chooseImage(options.Image)
	if err != nil {
		return nil, err
	}
	scratch.Sweep()
	var failures []string
	for _, candidate := range candidates {
		b, err := openBackend(ctx, candidate, choice, options)
		if err == nil {
			return &Sandbox{b}, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if errors.As(err, new(imageError)) {
			return nil, err
		}
		if len(candidates) == 1 {
			return nil, fmt.Errorf("the %s sandbox does not work here (%w); %s", name, err, cure(name, err))
		}
		failures = append(failures, fmt.Sprintf("%s: %v", candidate, err))
	}
	return nil, fmt.Errorf("no sandbox works here (%s); install Podman or Docker, or run `proofmark doctor` for each cure",
		strings.Join(failures, "; "))
}

// Survey probes every back end. It pulls and builds no image.
func Survey(ctx context.Context) []Probe {
	var probes []Probe
	choice, _ := chooseImage("") // Open reports a bad name
	for _, name := range Names() {
		probe := Probe{Name: name}
		if _, probe.Err = openBackend(ctx, name, choice, Options{onlyEngine: true}); probe.Err != nil {
			probe.Cure = cure(name, probe.Err)
		}
		probes = append(probes, probe)
	}
	return probes
}

func openBackend(ctx context.Context, name string, choice imageChoice, options Options) (b backend, err error) {
	switch {
	case name == "podman" || name == "docker":
		b, err = newContainer(ctx, name, choice, options)
	case choice.setting != "":
		err = curable{choice.setting + " asks for a container", "unset it, or use podman or docker"}
	default:
		b, err = newNative(name)
	}
	if err != nil {
		return nil, err
	}
	return b, b.probe(ctx)
}

// curable is a failure whose cure is known more exactly than its back end's usual one.
type curable struct{ cause, cure string }

func (c curable) Error() string { return c.cause }

func cure(name string, err error) string {
	if known := (curable{}); errors.As(err, &known) {
		return known.cure
	}
	switch name {
	case "namespaces":
		return "allow unprivileged user namespaces (on Ubuntu: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`), or use another sandbox"
	case "landlock":
		return "boot Linux 5.13 or later with landlock in its `lsm=` list, or use another sandbox"
	default:
		return fmt.Sprintf("start or repair %s until `%s run` works for this user", name, name)
	}
}

// Name says which mechanisms confine a guest, such as "landlock+seccomp".
func (s *Sandbox) Name() string { return s.backend.name() }

// Image returns nil if guests run the host's programs.
func (s *Sandbox) Image() *Image { return s.backend.guestImage() }

// UsesImage reports whether guests run Job.ImageProgram instead of Job.Path.
func (s *Sandbox) UsesImage() bool { return s.Image() != nil }

// GuestPath returns where one of Job.Packages appears to the guest.
func (s *Sandbox) GuestPath(host string) string {
	if s.UsesImage() {
		return packagePath(host)
	}
	return host
}

// Start runs a job and returns once the guest is confined. The end of ctx
// kills the guest. The caller must call Wait.
func (s *Sandbox) Start(ctx context.Context, job Job) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	job, err := job.completed(s.UsesImage())
	if err != nil {
		return nil, err
	}
	if job.Workshop != nil && !s.HasWorkshops() {
		return nil, fmt.Errorf("the %s sandbox cannot run a compiler; use namespaces or landlock, on Linux", s.Name())
	}
	process, err := s.backend.start(ctx, job)
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("the %s sandbox could not start its program: %w", s.Name(), err)
	}
	return process, nil
}
