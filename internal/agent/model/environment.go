package model

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/agent/model/remote"
	"proofmark/internal/agent/model/secret"
)

const (
	urlVariable        = secret.ModelURL
	commandVariable    = "PROOFMARK_MODEL_COMMAND"
	idsVariable        = "PROOFMARK_MODELS"
	pricesVariable     = "PROOFMARK_MODEL_PRICES"
	maxTokensVariable  = "PROOFMARK_MODEL_MAX_TOKENS"
	tokenFieldVariable = "PROOFMARK_MODEL_TOKEN_FIELD"
	timeoutVariable    = "PROOFMARK_MODEL_TIMEOUT"

	defaultMaxTokens = 8192
	defaultSilence   = 15 * time.Minute // a model on a CPU reads a long prompt for minutes
)

// HowToSet is the cure for ErrNotSet.
const HowToSet = "set " + secret.Nebius + ", or " + urlVariable + " to an OpenAI-compatible endpoint, or " +
	commandVariable + " to a program that answers a prompt"

// ErrNotSet means that the environment names no model.
var ErrNotSet = errors.New("no model is set; " + HowToSet)

// Settings is what a project may choose. It has no URL and no command, since a project's files
// must not decide where a key goes or what runs outside the sandbox.
type Settings struct {
	IDs    []string
	Prices map[string]Price
}

// FromEnvironment makes no request and starts no process.
func FromEnvironment(getenv func(string) string, settings Settings) (*Models, error) {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	address, line := get(urlVariable), get(commandVariable)
	switch {
	case address != "" && line != "":
		return nil, fmt.Errorf("both %s and %s are set; unset one", urlVariable, commandVariable)
	case address == "" && line == "" && get(secret.Nebius) == "":
		return nil, ErrNotSet
	}
	silence, err := parseSilence(get(timeoutVariable))
	if err != nil {
		return nil, err
	}
	ids := settings.IDs
	if named := splitIDs(get(idsVariable)); len(named) > 0 {
		ids = named
	}

	models, host := &Models{}, vendor{}
	if line != "" {
		c := newCommand(line, silence, Redactor(getenv))
		models.Provider, models.Name = c, c.name
	} else {
		e, err := newEndpoint(get, silence)
		if err != nil {
			return nil, err
		}
		if host = e.vendor; len(ids) == 0 {
			ids = host.ids
		}
		e.discovers = len(ids) == 0
		models.Provider, models.Name = e, e.client.Name()
	}
	if len(ids) == 0 {
		ids = []string{DefaultID}
	}
	if models.Tiers, err = tiersOf(ids, settings.Prices, get(pricesVariable)); err != nil {
		return nil, err
	}
	if models.MaxTokens, err = parseMaxTokens(get(maxTokensVariable), cmp.Or(host.maxTokens, defaultMaxTokens)); err != nil {
		return nil, err
	}
	if e, isEndpoint := models.Provider.(*endpoint); isEndpoint {
		e.maxTokens = models.MaxTokens
	}
	return models, nil
}

func newEndpoint(get func(string) string, silence time.Duration) (*endpoint, error) {
	base, err := remote.ParseURL(urlVariable, cmp.Or(get(urlVariable), nebiusURL), "http://localhost:8080/v1")
	if err != nil {
		return nil, err
	}
	base.Path = strings.TrimSuffix(base.Path, completionsRoute) // a likely slip
	e := &endpoint{vendor: vendorOf(base), keyVariable: secret.Model, dialects: map[string]dialect{}}
	// Without a URL, the general key is some other endpoint's.
	if e.vendor.key != "" && (get(secret.Model) == "" || get(urlVariable) == "") {
		e.keyVariable = e.vendor.key
	}
	key, err := secret.Key(get, e.keyVariable)
	if err != nil {
		return nil, err
	}
	e.client = &remote.Client{Base: base, Key: key, Redact: Redactor(get), Retries: 4, Wait: 500 * time.Millisecond, Silence: silence}

	e.first.tokenField = cmp.Or(get(tokenFieldVariable), e.vendor.tokenField, oldTokenField)
	e.first.fieldIsSettled = get(tokenFieldVariable) != ""
	if e.first.tokenField != oldTokenField && e.first.tokenField != newTokenField {
		return nil, fmt.Errorf("%s names no known field; set it to %s or %s", tokenFieldVariable, oldTokenField, newTokenField)
	}
	return e, nil
}

func parseMaxTokens(text string, otherwise int) (int, error) {
	if text == "" {
		return otherwise, nil
	}
	limit, err := strconv.Atoi(text)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s is not a count of tokens; write it like 4096", maxTokensVariable)
	}
	return limit, nil
}

func parseSilence(text string) (time.Duration, error) {
	if text == "" {
		return defaultSilence, nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil {
		limit, err = time.ParseDuration(text + "s")
	}
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s is not a length of time; write it like 90s or 20m", timeoutVariable)
	}
	return limit, nil
}
