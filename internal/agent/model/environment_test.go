package model

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
)

// No test in this file makes a request.

func TestNothingSet(t *testing.T) {
	_, err := FromEnvironment(environment("OPENAI_API_KEY", testKey, "PROOFMARK_MODEL_KEY", testKey, "NEBIUS_API_KEY", " "), Settings{IDs: []string{"a"}})
	if !errors.Is(err, ErrNotSet) || !strings.Contains(err.Error(), urlVariable) {
		t.Errorf("got %v", err)
	}
}

func TestNebiusAlone(t *testing.T) {
	models, err := FromEnvironment(environment("NEBIUS_API_KEY", testKey+"\n", "PROOFMARK_MODEL_KEY", "another's"), Settings{})
	want := []Tier{{nano, &Price{0.06, 0.24}}, {super, &Price{0.3, 0.9}}, {ultra, &Price{1, 3}}}
	if err != nil || !reflect.DeepEqual(models.Tiers, want) || models.Name != nebiusURL || models.Provider.(*endpoint).client.Key != testKey {
		t.Errorf("got %+v, %v", models, err)
	}
}

func TestWhichKeyGoesWhere(t *testing.T) {
	for address, want := range map[string]string{
		"https://api.tokenfactory.us-central1.nebius.com/v1/": "nebius",
		"https://API.openai.com/v1/chat/completions":          "openai",
		"https://openrouter.ai/api/v1":                        "openrouter",
		"http://api.openai.com/v1":                            "",
		"https://api.tokenfactory.nebius.com.example/v1":      "",
		"https://tenant.nebius.com/v1":                        "",
		"https://openrouter.ai@example.test/v1":               "",
		"https://notopenrouter.ai/v1":                         "",
	} {
		models, err := FromEnvironment(environment(urlVariable, address,
			"NEBIUS_API_KEY", "nebius", "OPENAI_API_KEY", "openai", "OPENROUTER_API_KEY", "openrouter"), Settings{})
		if err != nil || models.Provider.(*endpoint).client.Key != want || !strings.HasSuffix(models.Name, "/v1") {
			t.Errorf("%s: got %+v, %v", address, models, err)
		}
	}
}

func TestPrecedence(t *testing.T) {
	settings := Settings{IDs: []string{"a"}, Prices: map[string]Price{"a": {1, 2}, "b": {3, 4}, super: {5, 6}}}
	for _, c := range []struct {
		ids, prices string
		want        []Tier
	}{
		{"", "", []Tier{{"a", &Price{1, 2}}}},
		{"c, " + super + "," + ultra + ",", "", []Tier{{"c", nil}, {super, &Price{5, 6}}, {ultra, &Price{1, 3}}}},
		{"a,b", "0 / 0,", []Tier{{"a", &Price{}}, {"b", &Price{3, 4}}}},
	} {
		models, err := FromEnvironment(environment(urlVariable, "http://example.test", idsVariable, c.ids, pricesVariable, c.prices), settings)
		if err != nil || !reflect.DeepEqual(models.Tiers, c.want) {
			t.Errorf("%q at %q: got %+v, %v", c.ids, c.prices, models, err)
		}
	}
}

func TestSlipsNameTheirVariable(t *testing.T) {
	for variable, values := range map[string][]string{
		urlVariable:           {"localhost:8080", "ftp://me:" + testKey + "@example.test", "http://"},
		commandVariable:       {"cat"},
		pricesVariable:        {"1", "1/2,3/4", "-1/2", "NaN/1", "1/inf"},
		maxTokensVariable:     {"0", "many"},
		tokenFieldVariable:    {"tokens"},
		timeoutVariable:       {"-1s", "soon"},
		"PROOFMARK_MODEL_KEY": {testKey + "\nmore"},
	} {
		for _, value := range values {
			_, err := FromEnvironment(environment(urlVariable, "http://example.test", variable, value), Settings{})
			expectError(t, err, "attempt", variable, "; ")
		}
	}
	for _, settings := range []Settings{{IDs: []string{""}}, {IDs: []string{"a"}, Prices: map[string]Price{"a": {math.NaN(), 1}}}} {
		_, err := FromEnvironment(environment(commandVariable, "cat"), settings)
		expectError(t, err, "attempt", "; ")
	}
}
