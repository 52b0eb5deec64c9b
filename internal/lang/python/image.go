package python

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"proofmark/internal/sandbox"
)

const (
	maxFactsBytes = 64 << 20
	imageCure     = "name an image that has Python 3.11 or later as python3 on its PATH"
)

// imageContents are the packages of an image, whose folders the host cannot read.
type imageContents struct {
	*sandbox.Image
	folders       []string
	modules       map[string]bool
	distributions []distribution
}

// FindFor returns the Python that a sandbox runs: its image's if it has one, and otherwise the user's own.
func FindFor(ctx context.Context, box *sandbox.Sandbox, explicit, root string) (*Interpreter, error) {
	own, err := Find(ctx, explicit, root)
	if box == nil || !box.UsesImage() {
		return own, err
	}
	interpreter, imageErr := describeImage(ctx, box)
	if imageErr != nil {
		return nil, imageErr
	}
	if err == nil { // an image needs no Python on the host, but one knows where the project's sources lie
		interpreter.sourceRoots, interpreter.HostPath = own.sourceRoots, own.HostPath
	}
	return interpreter, nil
}

func describeImage(ctx context.Context, box *sandbox.Sandbox) (*Interpreter, error) {
	image := box.Image()
	cache := cache{"image " + image.ID, workerDigest()}
	known := cache.read()
	if known == nil {
		output, err := probeImage(ctx, box, workerSources())
		if err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		if known = cache.write(output); known == nil {
			return nil, fmt.Errorf("python3 of the image %s is not a Python interpreter; %s", image.Name, imageCure)
		}
	}
	facts := known.facts
	contents := &imageContents{Image: image, folders: facts.Get("packages").Texts(), modules: setOf(facts.Get("modules").Texts())}
	for _, d := range facts.Get("distributions").Items {
		contents.distributions = append(contents.distributions, distribution{name: d.At(0).Text, version: d.At(1).Text, modules: d.At(2).Texts()})
	}
	interpreter := newInterpreter("the image "+image.Name, known)
	interpreter.Origin, interpreter.image = "the sandbox's image", contents
	return interpreter, nil
}

// probeImage runs in the sandbox, since an image is trusted no more than a package.
func probeImage(ctx context.Context, box *sandbox.Sandbox, sources []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	image, searchPath := box.Image(), ""
	for _, entry := range image.Env {
		if folders, isPath := strings.CutPrefix(entry, "PYTHONPATH="); isPath {
			searchPath = folders
		}
	}
	process, err := box.Start(ctx, sandbox.Job{ImageProgram: "python3", Args: []string{"-I", "-S", "-c", workerSource("probe"), searchPath}})
	if err != nil {
		return nil, err
	}
	go func() {
		_, _ = process.Stdin.Write(sources) // a guest that does not read them fails below
		_ = process.Stdin.Close()
	}()
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, maxFactsBytes))
	exit := process.Wait()
	if version, old := strings.CutPrefix(exit.Stderr, "too old: "); old {
		return nil, fmt.Errorf("the image %s has Python %.20s, which is too old; %s", image.Name, strings.TrimSpace(version), imageCure)
	}
	if exit.Code != 0 {
		message := strings.TrimSpace(exit.Stderr)
		return nil, fmt.Errorf("python3 does not run in the image %s (%.300s); %s", image.Name,
			cmp.Or(message[strings.LastIndex(message, "\n")+1:], exit.Signal, "it says nothing"), imageCure)
	}
	return output, nil
}

// InstallCure says how a module that is missing can be had.
func (p *Interpreter) InstallCure(module string) string {
	switch {
	case p.image == nil:
		return fmt.Sprintf("install the package that provides %s (with pip), or choose another interpreter with --python", module)
	case p.image.IsBuilt:
		return fmt.Sprintf("add the package that provides %s to the project's lock or requirements file, from which the image is built; "+
			"one from a path or an address needs an image of your own in sandbox.image", module)
	default:
		return fmt.Sprintf("install the package that provides %s in that image, or name another in sandbox.image or PROOFMARK_IMAGE", module)
	}
}
