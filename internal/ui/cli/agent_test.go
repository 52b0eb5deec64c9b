package cli_test

import (
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmark/internal/agent/model/modeltest"
	"proofmark/internal/agent/research/researchtest"
	"proofmark/internal/prove/z3/z3test"
)

// standIns are the paid services of one script.
type standIns struct {
	model  *modeltest.Server
	search *researchtest.Server
	before int // requests that came before the latest script of replies
}

func standInsOf(ts *testscript.TestScript) *standIns { return ts.Value("standIns").(*standIns) }

func TestAgent(t *testing.T) {
	solver := z3test.Path(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/agent",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			services := &standIns{model: modeltest.Start(), search: researchtest.Start()}
			env.Defer(services.model.Close)
			env.Defer(services.search.Close)
			env.Values["standIns"] = services
			env.Setenv("PROOFMARK_TAVILY_URL", services.search.URL)
			return errors.Join(setUp(env, solver), offerCache(env))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "misuse": misuse, "field": field, "write": write, "keep": keep,
			"replies": replies, "finds": finds, "asked": asked, "requests": requests, "searches": searches, "nowhere": nowhere,
		},
	})
}

// offerCache names the user's cache folder, which has the TypeScript compiler and Go's standard library, for the scripts that need those.
func offerCache(env *testscript.Env) error {
	cache, err := os.UserCacheDir()
	env.Setenv("USER_CACHE", cache)
	return err
}

// replies REPLY... sets a model. Each is a file of $WORK/replies, a status, or cut:, length:, stall:, unmetered: or thinking: before a file.
func replies(ts *testscript.TestScript, _ bool, args []string) {
	var script []modeltest.Reply
	for _, arg := range args {
		if status, err := strconv.Atoi(arg); err == nil {
			script = append(script, modeltest.Reply{Status: status, RetryAfter: "0", Body: `{"detail": "refused ` + ts.Getenv("PROOFMARK_MODEL_KEY") + `"}`})
			continue
		}
		how, file, isSpecial := strings.Cut(arg, ":")
		if !isSpecial {
			how, file = "", arg
		}
		text := ts.ReadFile(ts.Getenv("WORK") + "/replies/" + file)
		reply := modeltest.Reply{Text: text, Cut: how == "cut", Stall: how == "stall", NoUsage: how == "unmetered", Usage: &modeltest.Usage{Prompt: 1000, Completion: 500}}
		switch how {
		case "length":
			reply.FinishReason = "length"
		case "thinking":
			reply.Text = "<think>\n```python\nraise SystemExit\n```\n</think>\n" + text
		}
		script = append(script, reply)
	}
	services := standInsOf(ts)
	services.model.Script(script...)
	services.before = len(services.model.Requests())
	ts.Setenv("PROOFMARK_MODEL_URL", services.model.URL)
}

// finds STATUS|FILE has a search answer with a status, or with one page that holds a file's text.
func finds(ts *testscript.TestScript, _ bool, args []string) {
	reply := researchtest.Reply{RetryAfter: "0", Body: `{"detail": {"error": "refused"}}`}
	var err error
	if reply.Status, err = strconv.Atoi(args[0]); err != nil {
		reply = researchtest.Reply{Results: []researchtest.Result{{Title: "The manual", URL: "https://docs.example/manual", Content: ts.ReadFile(args[0])}}}
	}
	standInsOf(ts).search.Script(reply)
}

// asked N PATTERN expects a pattern in the Nth request since `replies`, or with * in each. With ! it must be in none.
func asked(ts *testscript.TestScript, negated bool, args []string) {
	services := standInsOf(ts)
	all := services.model.Requests()[services.before:]
	if n, err := strconv.Atoi(args[0]); err == nil && n <= len(all) {
		all = all[n-1 : n]
	} else if err == nil || len(all) == 0 {
		ts.Fatalf("there were %d requests", len(all))
	}
	for _, request := range all {
		var text strings.Builder
		for _, message := range request.Messages {
			text.WriteString(message.Content + "\n")
		}
		if regexp.MustCompile("(?m)"+args[1]).MatchString(text.String()) == negated {
			ts.Fatalf("the match of %s is not as wanted in:\n%s", args[1], &text)
		}
	}
}

// requests MODEL... expects just those to have been asked since `replies`.
func requests(ts *testscript.TestScript, _ bool, args []string) {
	services := standInsOf(ts)
	var models []string
	for _, request := range services.model.Requests()[services.before:] {
		models = append(models, request.Model)
	}
	if strings.Join(models, " ") != strings.Join(args, " ") {
		ts.Fatalf("the requests were to %q", models)
	}
}

// searches N expects that many in all.
func searches(ts *testscript.TestScript, _ bool, args []string) {
	if made := len(standInsOf(ts).search.Requests()); strconv.Itoa(made) != args[0] {
		ts.Fatalf("there were %d searches", made)
	}
}

// nowhere TEXT expects neither the last output nor any file of the ledger to hold it.
func nowhere(ts *testscript.TestScript, _ bool, args []string) {
	files, err := os.ReadDir(ts.MkAbs(".proofmark"))
	ts.Check(err)
	names := []string{"stdout", "stderr"}
	for _, file := range files {
		names = append(names, ".proofmark/"+file.Name())
	}
	for _, name := range names {
		if strings.Contains(ts.ReadFile(name), args[0]) {
			ts.Fatalf("%s holds %s", name, args[0])
		}
	}
}
