package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"proofmark/internal/agent/model/remote"
)

// Finding is what an endpoint's list of models says of one tier.
type Finding struct {
	Tier     Tier // with the endpoint's own id in place of DefaultID
	Missing  bool
	Near     []string // listed ids like a missing one, best first
	NewPrice *Price   // the listed price, if the tier has another or none
}

// ErrNoList means that the endpoint does not list its models, though they may work.
var ErrNoList = errors.New("it does not list its models")

// Check compares the tiers with the endpoint's list, and spends no tokens. Of a command it checks only
// that the program exists, and has no findings.
func (m *Models) Check(ctx context.Context) ([]Finding, error) {
	if c, isCommand := m.Provider.(*command); isCommand && c.program != "" {
		if _, err := exec.LookPath(c.program); err != nil {
			return nil, c.missing("")
		}
	}
	e, isEndpoint := m.Provider.(*endpoint)
	if !isEndpoint {
		return nil, nil
	}
	offers, err := e.list(ctx, 0) // someone is waiting to hear what is wrong
	if err != nil {
		return nil, err
	}
	findings := make([]Finding, len(m.Tiers))
	for i, tier := range m.Tiers {
		if e.discovers {
			if tier.ID, err = e.onlyOf(offers); err != nil {
				return nil, err
			}
		}
		findings[i].Tier = tier
		// Ollama lists a model with the tag that it assumes.
		at := slices.IndexFunc(offers, func(o Tier) bool { return o.ID == tier.ID || o.ID == tier.ID+":latest" })
		if at < 0 {
			findings[i].Missing, findings[i].Near = true, nearest(tier.ID, offers)
		} else if listed := offers[at].Price; listed != nil && (tier.Price == nil || listed.String() != tier.Price.String()) {
			findings[i].NewPrice = listed
		}
	}
	return findings, nil
}

func (e *endpoint) list(ctx context.Context, retries int) ([]Tier, error) {
	client := *e.client
	client.Retries, client.Silence = retries, min(client.Silence, 20*time.Second)
	var answer struct {
		Data *[]struct {
			ID      string
			Pricing any
		}
	}
	err := client.JSON(ctx, "/models"+e.vendor.listQuery, nil, &answer)
	refusal, isRefused := errors.AsType[*remote.StatusError](err)
	if isRefused && slices.Contains([]int{404, 405, 501}, refusal.Code) || errors.Is(err, remote.ErrMalformed) || err == nil && answer.Data == nil {
		return nil, fmt.Errorf("%s: %w", client.Name(), ErrNoList)
	} else if err != nil {
		return nil, e.explain(err, "")
	}
	var offers []Tier
	for _, entry := range *answer.Data {
		offer := Tier{ID: client.Sentence(entry.ID)}
		pricing, _ := entry.Pricing.(map[string]any)
		if price := (Price{perMillion(pricing["prompt"]), perMillion(pricing["completion"])}); isAmount(price.Input) && isAmount(price.Output) {
			offer.Price = &price
		}
		if offer.ID != "" {
			offers = append(offers, offer)
		}
	}
	return offers, nil
}

// perMillion reads the price of one token, which is a number or a string. Anything else is NaN.
func perMillion(listed any) float64 {
	price, err := strconv.ParseFloat(fmt.Sprint(listed), 64)
	if err != nil {
		return math.NaN()
	}
	return price * 1e6
}

// resolve gives the id to send.
func (e *endpoint) resolve(ctx context.Context, id string) (string, error) {
	if !e.discovers || id != DefaultID {
		return id, nil
	}
	e.mutex.Lock()
	only := e.only
	e.mutex.Unlock()
	if only != "" {
		return only, nil
	}
	offers, err := e.list(ctx, e.client.Retries)
	if errors.Is(err, ErrNoList) {
		return "", &FatalError{err.Error(), "check " + urlVariable + ", and set " + idsVariable}
	} else if err != nil {
		return "", err
	}
	only, err = e.onlyOf(offers)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.only = only
	return only, err
}

func (e *endpoint) onlyOf(offers []Tier) (string, error) {
	if len(offers) == 1 {
		return offers[0].ID, nil
	}
	cause := fmt.Sprintf("%s lists %d models", e.client.Name(), len(offers))
	if len(offers) > 1 {
		cause += ", such as " + offers[0].ID + " and " + offers[1].ID
	}
	return "", &FatalError{cause, "set " + idsVariable + " to the ids to use, cheapest first"}
}

// nearest ranks by shared runs of three characters, which forgives a new prefix, version or case.
func nearest(id string, offers []Tier) []string {
	const most, leastLikeness = 3, 0.4
	wanted, likeness := trigrams(id), map[string]float64{}
	var near []string
	for _, offer := range offers {
		has, shared := trigrams(offer.ID), 0
		for trigram := range has {
			if wanted[trigram] {
				shared++
			}
		}
		likeness[offer.ID] = 2 * float64(shared) / float64(max(1, len(wanted)+len(has)))
		if likeness[offer.ID] >= leastLikeness || len(offers) <= most {
			near = append(near, offer.ID)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(likeness[b], likeness[a]) })
	return near[:min(len(near), most)]
}

func trigrams(id string) map[string]bool {
	letters := slices.DeleteFunc([]rune(strings.ToLower(id)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	set := map[string]bool{}
	for i := 0; i+3 <= len(letters); i++ {
		set[string(letters[i:i+3])] = true
	}
	return set
}
