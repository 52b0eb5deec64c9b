package loop

import (
	"context"
	"fmt"
	"time"

	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
)

// The limits of a run that names none. It has none on cost.
const (
	DefaultAttempts = 4
	DefaultTime     = 15 * time.Minute
)

const (
	// bytesPerToken is low for code and for prose, so that a guess errs towards the dearer.
	bytesPerToken = 3
	// leastReply is the fewest tokens that are worth asking for.
	leastReply = 200
	million    = 1e6
)

// Limits bound a run. A zero Time means the default, and a nil Cost no limit.
type Limits struct {
	Attempts int      // for each loop
	Cost     *float64 // in USD
	Time     time.Duration
}

// Budget is what the loops of one run share.
type Budget struct {
	Limits
	Spent verdict.Usage
	// Reserve is the time that judging takes. With less left, a reply would be paid for and lost.
	Reserve time.Duration

	deadline time.Time
	owed     float64 // the cost so far, with a cautious guess wherever it is unknown
	unpriced string  // a model that was used, and whose cost cannot even be guessed
}

// NewBudget starts the clock.
func NewBudget(limits Limits) *Budget {
	if limits.Attempts == 0 {
		limits.Attempts = DefaultAttempts
	}
	if limits.Time == 0 {
		limits.Time = DefaultTime
	}
	return &Budget{Limits: limits, Spent: verdict.Free(), deadline: time.Now().Add(limits.Time)}
}

// Context ends when the time is up.
func (b *Budget) Context(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithDeadline(ctx, b.deadline)
}

// Left is the time that remains.
func (b *Budget) Left() time.Duration { return time.Until(b.deadline) }

// Pause stops the clock while a person makes up their mind.
func (b *Budget) Pause(wait func()) {
	began := time.Now()
	wait()
	b.deadline = b.deadline.Add(time.Since(began))
}

// Lapse says why a Context made from ctx has ended.
func (b *Budget) Lapse(ctx context.Context) (verdict.Stop, string) {
	if ctx.Err() != nil {
		return verdict.StopInterrupted, "the run was interrupted"
	}
	return verdict.StopTime, fmt.Sprintf("the limit of %s was reached; raise --max-time", b.Time)
}

func tokensIn(messages []model.Message) (tokens int) {
	for _, message := range messages {
		tokens += 8 + len(message.Content)/bytesPerToken
	}
	return tokens
}

func costOf(price *model.Price, prompt, completion int) float64 {
	return (float64(prompt)*price.Input + float64(completion)*price.Output) / million
}

// room returns the longest reply that cannot take the run past its limit on cost, or says why none is to be asked for.
func (b *Budget) room(tier model.Tier, messages []model.Message, most int) (tokens int, lack string) {
	if b.Cost == nil {
		return most, ""
	}
	if b.unpriced != "" {
		return 0, "the price of " + b.unpriced + " is unknown, so --max-cost cannot be kept to; set PROOFMARK_MODEL_PRICES"
	}
	left := *b.Cost - b.owed
	switch price := tier.Price; {
	case price == nil && left > 0: // the endpoint may report what it charged
		return most, ""
	case price != nil && costOf(price, tokensIn(messages), most) <= left:
		return most, ""
	case price != nil && costOf(price, tokensIn(messages), leastReply) <= left:
		return int((left - costOf(price, tokensIn(messages), 0)) * million / price.Output), ""
	default:
		return 0, fmt.Sprintf("a request to %s could pass the limit of $%g; raise --max-cost", tier.ID, *b.Cost)
	}
}

// charge returns what a request is known to have cost.
func (b *Budget) charge(tier model.Tier, messages []model.Message, room int, reply model.Reply, wasTurnedAway bool) verdict.Usage {
	usage := verdict.Usage{Cost: reply.Cost}
	if reply.Usage != nil {
		usage.Tokens = &verdict.Tokens{Prompt: reply.Usage.Prompt, Completion: reply.Usage.Completion}
	} else if wasTurnedAway {
		usage = verdict.Free()
	}
	if usage.Cost == nil && usage.Tokens != nil && tier.Price != nil {
		usage.Cost = new(costOf(tier.Price, usage.Tokens.Prompt, usage.Tokens.Completion))
	}
	switch {
	case usage.Cost != nil:
		b.owed += *usage.Cost
	case tier.Price != nil:
		b.owed += costOf(tier.Price, tokensIn(messages), room)
	default:
		b.unpriced = tier.ID
	}
	b.Spent = b.Spent.Plus(usage)
	return usage
}
