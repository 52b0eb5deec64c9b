package jobs

import (
	"context"
	"embed"
	"errors"
	"io/fs"

	"github.com/riverqueue/river/rivermigrate"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate takes one step in each transaction, as some of River's need, and looks for the next only
// under the queue's lock. So processes that race share the steps between them.
func (q *Queue) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(q.dialect.driver, &rivermigrate.Config{Logger: warningsOf(q.log)})
	for more := true; more && err == nil; {
		err = q.write(ctx, func(tx *transaction) error {
			if err := tx.lockQueue(); err != nil {
				return err
			}
			//nolint:staticcheck // it is deprecated for putting many steps in one transaction; Migrate takes no lock
			step, err := migrator.MigrateTx(tx.ctx, tx.tx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{MaxSteps: 1})
			if err != nil {
				return err
			}
			if more = len(step.Versions) > 0; !more {
				more, err = tx.migrateOnce()
			}
			return err
		})
	}
	return err
}

func (t *transaction) migrateOnce() (stepped bool, err error) {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return false, err
	}
	if err := t.exec("CREATE TABLE IF NOT EXISTS queue_migrations (version BIGINT PRIMARY KEY)"); err != nil {
		return false, err
	}
	var version int
	switch err := t.row("SELECT coalesce(max(version), 0) FROM queue_migrations").Scan(&version); {
	case err != nil || version == len(files):
		return false, err
	case version > len(files):
		return false, errors.New("a newer proofmark made it; upgrade proofmark")
	}
	script, err := migrations.ReadFile(files[version])
	if err != nil {
		return false, err
	}
	if err := t.exec(string(script)); err != nil {
		return false, err
	}
	return true, t.exec("INSERT INTO queue_migrations (version) VALUES ($1)", version+1)
}
