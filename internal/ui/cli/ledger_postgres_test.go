package cli_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/ledger/pgtest"
	"proofmark/internal/prove/z3/z3test"
)

func TestLedgerOnPostgreSQL(t *testing.T) {
	solver := z3test.Path(t)
	first, second := pgtest.URL(t), pgtest.URL(t)
	editFirst := func(ts *testscript.TestScript, _ bool, args []string) {
		db, err := sql.Open("pgx", first)
		ts.Check(err)
		defer db.Close()
		_, err = db.Exec(args[0])
		ts.Check(err)
	}
	testscript.Run(t, testscript.Params{
		Files:               []string{"testdata/postgres/ledger.txtar"},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			withPassword := strings.NewReplacer("postgres@", "postgres:hunter2@")
			env.Setenv("FIRST", withPassword.Replace(first))
			env.Setenv("SECOND", withPassword.Replace(second))
			return setUp(env, solver)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "misuse": misuse, "field": field, "write": write, "hideengines": hideEngines, "keep": keep, "editfirst": editFirst,
		},
	})
}
