package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"proofmark/internal/core/verdict"
	"proofmark/internal/project"
	"proofmark/internal/sandbox"
	"proofmark/internal/verify"
)

const autoSandbox = "auto"

// environmentFlags choose where untrusted code runs.
type environmentFlags struct {
	python  string
	sandbox string
	// Only the settings give these.
	image string
	env   []string
}

func (f *environmentFlags) register(cmd *cobra.Command) {
	f.sandbox = autoSandbox
	cmd.Flags().Var(parsed(&f.python, "PATH", parsePath), "python",
		"Python 3.11 or later (default: the active virtualenv, .venv, python3)")
	cmd.Flags().Var(parsed(&f.sandbox, "NAME", parseSandbox), "sandbox",
		strings.Join(sandbox.Names(), ", ")+", or the first that works")
	completeWith(cmd, "sandbox", sandboxChoices()...)
}

// inherit takes from the project's settings whatever was not given as a flag.
func (f *environmentFlags) inherit(cmd *cobra.Command, settings project.Settings) (err error) {
	f.image, f.env = settings.Image, settings.Env
	if !cmd.Flags().Changed("python") {
		f.python = settings.Python
	}
	if !cmd.Flags().Changed("sandbox") && settings.Sandbox != "" {
		if f.sandbox, err = parseSandbox(settings.Sandbox); err != nil {
			return fmt.Errorf("%s: sandbox: %w", settings.File, err)
		}
	}
	return nil
}

// judgingFlags are those of every command that gives verdicts.
type judgingFlags struct {
	environmentFlags
	json     bool
	budget   time.Duration
	settings verdict.Settings
}

func (f *judgingFlags) register(cmd *cobra.Command) {
	f.budget = verify.DefaultBudget
	f.settings = verify.DefaultSettings()
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	flags.Var(parsed(&f.budget, "DURATION", project.ParseBudget), "budget", "the most time to spend on each function")
	flags.BoolVar(&f.settings.NoProofs, "no-proofs", false, "only test; do not try to prove")
	flags.BoolVar(&f.settings.Thorough, "thorough", false, "spend the whole budget, even when the search has gone dry")
	flags.Var(parsed(&f.settings.Seed, "N", parseSeed), "seed", "the same seed tries the same inputs (default 0)")
	f.environmentFlags.register(cmd)
}

// registerComparison adds the flags of the commands that hold a file to a spec.
func (f *judgingFlags) registerComparison(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(parsed(&f.settings.Require, "LEVEL", verdict.ParseRequirement), "require",
		"the evidence needed: proven, verified or supported")
	flags.Var(parsed(&f.settings.RelTol, "X", parseTolerance), "rel-tol", "relative tolerance for a reference's floats")
	flags.Var(parsed(&f.settings.AbsTol, "X", parseTolerance), "abs-tol", "absolute tolerance for a reference's floats")
	flags.BoolVar(&f.settings.IgnoreMutation, "ignore-mutation", false, "do not compare the arguments after a call")
	flags.BoolVar(&f.settings.Partial, "partial", false, "leave out inputs on which the reference raises")
	completeWith(cmd, "require", "proven", "verified", "supported")
}

func (f *judgingFlags) inherit(cmd *cobra.Command, settings project.Settings) error {
	if !cmd.Flags().Changed("budget") && settings.Budget != 0 {
		f.budget = settings.Budget
	}
	if !cmd.Flags().Changed("seed") && settings.Seed != nil {
		f.settings.Seed = *settings.Seed
	}
	if flag := cmd.Flags().Lookup("require"); flag != nil && !flag.Changed && settings.Require != "" {
		f.settings.Require = settings.Require
	}
	f.settings.BudgetSeconds = f.budget.Seconds()
	return f.environmentFlags.inherit(cmd, settings)
}

// parsedFlag is a flag whose parser explains a bad value in the user's terms.
type parsedFlag[T any] struct {
	target      *T
	placeholder string
	parse       func(string) (T, error)
}

func parsed[T any](target *T, placeholder string, parse func(string) (T, error)) parsedFlag[T] {
	return parsedFlag[T]{target, placeholder, parse}
}

func (f parsedFlag[T]) Type() string   { return f.placeholder }
func (f parsedFlag[T]) String() string { return strings.ToLower(fmt.Sprint(*f.target)) }

func (f parsedFlag[T]) Set(text string) (err error) {
	*f.target, err = f.parse(text)
	return err
}

// parsePath refuses what an unset shell variable leaves, which would quietly mean the default.
func parsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("the path is empty; name a file or leave the flag out")
	}
	return text, nil
}

func sandboxChoices() []string { return append([]string{autoSandbox}, sandbox.Names()...) }

func parseSandbox(name string) (string, error) {
	if !slices.Contains(sandboxChoices(), name) {
		return "", fmt.Errorf("%q is not a sandbox; use one of %s", name, strings.Join(sandboxChoices(), ", "))
	}
	return name, nil
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a seed; write a whole number from 0 to 2^64-1", text)
	}
	return seed, nil
}

func parseTolerance(text string) (float64, error) {
	tolerance, err := strconv.ParseFloat(text, 64)
	if err != nil || tolerance < 0 || math.IsNaN(tolerance) || math.IsInf(tolerance, 0) {
		return 0, fmt.Errorf("%q is not a tolerance; write a finite number from 0 up, such as 1e-6", text)
	}
	return tolerance, nil
}

// parseShare takes a bare number above 1 for a percentage.
func parseShare(text string) (float64, error) {
	digits, isPercentage := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(digits, 64)
	if isPercentage || share > 1 {
		share /= 100
	}
	if err != nil || math.IsNaN(share) || math.Signbit(share) || share > 1 {
		return 0, fmt.Errorf("%q is not a share; write one from 0 to 1 or a percentage, such as 0.8 or 80%%", text)
	}
	return share, nil
}

func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
