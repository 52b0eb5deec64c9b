package service

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync/atomic"

	"proofmark/internal/lean"
	"proofmark/internal/lean/session"
)

// warmProject is what is kept of a base between calls. Each part is kept with the sources that it was made from,
// and is used again only for the very same ones.
type warmProject struct {
	say atomic.Pointer[func(string)] // the present call's

	base      *lean.Base
	openedAs  string
	baseFiles lean.Files

	listing     *LeanListing
	listedFiles lean.Files

	session  *session.Session
	build    *lean.Build
	imported lean.Files

	loaded *loadedFile
}

type loadedFile struct {
	name, source string
	session.Loaded
}

func (w *warmProject) tell(step string) {
	if say := *w.say.Load(); say != nil {
		say(step)
	}
}

func (w *warmProject) close() {
	if w.closeSession(); w.base != nil {
		w.base.Close()
	}
	w.base, w.baseFiles, w.listing, w.listedFiles = nil, nil, nil, nil
}

func (w *warmProject) closeSession() {
	if w.session != nil {
		w.session.Close()
		w.build.Close()
	}
	w.session, w.build, w.imported, w.loaded = nil, nil, nil, nil
}

// refresh opens the base, unless it is open and unchanged.
func (w *warmProject) refresh(ctx context.Context, folders leanFolders, options Options) error {
	w.say.Store(&options.Say)
	files, err := lean.ReadFiles(folders.base)
	if err != nil {
		return blameBase(ctx, err)
	}
	as := fmt.Sprintf("%q %q %q", folders.base, folders.mode, options.Sandbox)
	if w.base != nil && w.openedAs == as && maps.Equal(w.baseFiles, files) {
		return nil
	}
	w.close()
	box, err := OpenLeanSandbox(ctx, options.Sandbox)
	if err != nil {
		return err
	}
	base, err := lean.Open(ctx, lean.Request{Base: folders.base, Files: maps.Clone(files), Mode: folders.mode, Sandbox: box, Say: w.tell})
	if err != nil {
		return blameBase(ctx, err)
	}
	w.base, w.openedAs, w.baseFiles = base, as, files
	return nil
}

// load elaborates one of the files, over a build of what it imports.
func (w *warmProject) load(ctx context.Context, files lean.Files, name string) (*loadedFile, error) {
	modules := w.base.ModulesOf(files)
	at := slices.IndexFunc(modules, func(m lean.Module) bool { return m.File == path.Clean(name) })
	if at < 0 {
		return nil, fieldError("file", "dir has no module %.200q of the base's libraries; give its path from dir, as lean_obligations does. "+
			"A Vero project's proof files are made by lean_start", name)
	}
	module, source := modules[at], files[modules[at].File]
	if err := w.prepare(ctx, w.base.ImportedBy(files, module.File), module.File); err != nil {
		return nil, err
	}
	if w.loaded == nil || w.loaded.name != module.File || w.loaded.source != source {
		w.loaded = nil
		w.tell("elaborating " + module.File)
		loaded, err := w.session.Load(ctx, module, source)
		if err != nil {
			return nil, err
		}
		w.loaded = &loadedFile{module.File, source, loaded}
	}
	return w.loaded, nil
}

// prepare builds only the imports, so the file itself and those that import it may be in any state.
func (w *warmProject) prepare(ctx context.Context, imported lean.Files, file string) error {
	if w.session != nil && maps.Equal(w.imported, imported) {
		return nil
	}
	w.closeSession()
	build, err := w.base.BuildOnly(ctx, imported)
	if err != nil {
		return err
	}
	for _, message := range build.Errors() {
		if _, isImported := imported[message.File]; isImported {
			build.Close()
			return fieldError("file", "%s imports a module that does not build; mend that first. %.2000s", file, message)
		}
	}
	w.tell("starting Lean")
	started, err := session.Open(ctx, w.base, build)
	if err != nil {
		build.Close()
		return err
	}
	w.session, w.build, w.imported = started, build, imported
	return nil
}
