package lean

import (
	"context"
	"os"
	"slices"
	"sync"
)

// maxVersions is how many compiled versions of a module are kept, the first, which is the base's, among them.
const maxVersions = 6

// artifacts are the modules that were built so far.
type artifacts struct {
	cores chan struct{}

	mutex    sync.Mutex
	versions map[string][]*artifact // by module; after the first, the last used comes last
}

// addModule links a step's module into a build, and compiles it first if need be.
func (b *Base) addModule(ctx context.Context, build *Build, s *step) (*artifact, error) {
	if a, err := b.artifacts.link(build, s, nil); a != nil || err != nil {
		return a, err
	}
	b.artifacts.cores <- struct{}{}
	defer func() { <-b.artifacts.cores }()
	b.say("building " + s.name)
	a, err := b.compile(ctx, build, s.module)
	if err != nil || !a.isBuilt() {
		return a, err
	}
	a.key = s.key
	return b.artifacts.link(build, s, a)
}

// link prefers a known artifact to the fresh one, and returns nil if there is neither. A build has hard links, so it
// outlasts the eviction of what it uses.
func (all *artifacts) link(build *Build, s *step, fresh *artifact) (*artifact, error) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	versions := all.versions[s.name]
	at := slices.IndexFunc(versions, func(a *artifact) bool { return a.key == s.key })
	switch {
	case at == 0:
		return versions[0], versions[0].linkInto(build.library(), s.name)
	case at > 0:
		fresh = versions[at]
		versions = slices.Delete(versions, at, at+1)
	case fresh == nil:
		return nil, nil
	case len(versions) == maxVersions:
		_ = os.RemoveAll(versions[1].folder)
		versions = slices.Delete(versions, 1, 2)
	}
	all.versions[s.name] = append(versions, fresh)
	return fresh, fresh.linkInto(build.library(), s.name)
}
