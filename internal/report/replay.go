package report

import (
	"cmp"

	"proofmark/internal/core/verdict"
)

// replay prints how a run compares with the one that it repeats.
func (p *page) replay() {
	replay := p.report.Replay
	if replay == nil {
		return
	}
	p.banner(replayBanner(replay))
	p.fields(replayFields(replay)...)
}

func replayBanner(replay *verdict.Replay) (tone verdict.Status, word, conclusion string) {
	switch {
	case replay.Reproduced && len(replay.Evidence) > 0:
		return verdict.Supported, "REPRODUCED", "run " + shortID(replay.Of) + " gives the same statuses again, on other evidence"
	case replay.Reproduced:
		return verdict.Verified, "REPRODUCED", "run " + shortID(replay.Of) + " gives the same statuses again"
	default:
		return verdict.Failed, "NOT REPRODUCED", "run " + shortID(replay.Of) + " does not give the same result again"
	}
}

func replayConclusion(replay *verdict.Replay) string {
	verb := "does not reproduce"
	if replay.Reproduced {
		verb = "reproduces"
	}
	conclusion := "run " + shortID(replay.Of) + " " + verb
	if replay.Reproduced && len(replay.Evidence) > 0 {
		conclusion += ", on other evidence than it states"
	}
	if !replay.Authenticated {
		conclusion += "; the signer is unknown"
	}
	return conclusion
}

func replayFields(replay *verdict.Replay) []field {
	environment := differences(replay.Environment, nameLength)
	if len(environment) == 0 {
		environment = []string{"nothing differs"}
	}
	return []field{{"statuses", differences(replay.Statuses, nameLength)}, {"evidence", differences(replay.Evidence, valueLength)}, {"environment", environment}, {"signature", signature(replay)}}
}

func differences(all []verdict.Difference, limit int) []string {
	side := func(text string) string { return Clip(cmp.Or(text, "absent"), limit) }
	var lines []string
	for _, d := range all {
		lines = append(lines, Clip(d.Name, nameLength)+": was "+side(d.Was)+", now "+side(d.Now))
	}
	return bothEnds(lines, maxLines)
}

// signature does not show a key that nobody vouched for: a reader who copied it into --key would
// authenticate a forgery with the forger's own key.
func signature(replay *verdict.Replay) []string {
	if replay.Authenticated {
		return []string{"authenticated by the key " + Clip(replay.Signer, valueLength)}
	}
	if replay.Secondhand {
		return []string{
			"the first run replayed a bundle whose signer is unknown, so anyone could have chosen its sources",
			"to authenticate them, replay that bundle with its signer's public key as --key",
		}
	}
	return []string{
		"the signer is unknown, so anyone could have made the first run's record",
		"to authenticate it, get the signer's public key from them and pass it with --key",
	}
}

// replayLines are what a format that has no fields says of a replay.
func replayLines(report *verdict.Report) []string {
	return plainLines(report, func(p *page) { p.fields(replayFields(report.Replay)...) })
}
