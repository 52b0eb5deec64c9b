package search

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/core/domain"
)

// format draws strings with a structure that random characters would never have.
type format func(*generator) string

var knownFormats = []format{
	(*generator).uuid, (*generator).ipv4, (*generator).jsonObject, (*generator).url, (*generator).email,
	(*generator).version, (*generator).colour, (*generator).path,
	timeFormat("%Y-%m-%d"), timeFormat("%H:%M:%S"), timeFormat("%H:%M"), (*generator).timestamp,
}

func isFreeText(s *shape) bool { return s.kind == text && s.pattern == nil }

// newFormat prefers the formats that the sources spell out.
func (g *generator) newFormat() format {
	if own := g.dictionary.formats; len(own) > 0 && !g.oneIn(4) {
		return oneOf(g, own)
	}
	return oneOf(g, knownFormats)
}

// formattedText is a string of the style's format: whole, nearly right, or among other text.
func (g *generator) formattedText() string {
	whole := g.style.format(g)
	if !g.oneIn(g.style.spoilOdds) {
		return whole
	}
	switch g.IntN(8) {
	case 0:
		return whole + "\n"
	case 1:
		return whole + oneOf(g, []string{g.separator(), string(g.rune())})
	case 2:
		return oneOf(g, []string{g.separator(), string(g.rune())}) + whole
	case 3:
		return g.word() + g.separator() + whole + g.separator() + g.word()
	case 4:
		return whole + g.separator() + g.style.format(g)
	case 5:
		return g.relatedText(whole)
	default:
		return g.mutateText(whole)
	}
}

func patternFormat(p *domain.Pattern) format {
	return func(g *generator) string {
		repeats := func(low, high int) int {
			if high-low <= 64 && g.oneIn(4) {
				return high
			}
			return min(low+g.IntN(1+g.IntN(6)), high)
		}
		if g.oneIn(3) {
			return spell(g.withNames(p), repeats, g.IntN)
		}
		return spell(p, repeats, g.IntN)
	}
}

// timeLayouts has Go's layout for each directive of strftime.
var timeLayouts = map[byte]string{
	'Y': "2006", 'y': "06", 'm': "01", 'd': "02", 'e': "_2", 'j': "002", 'H': "15", 'I': "03", 'M': "04", 'S': "05", 'p': "PM",
	'b': "Jan", 'B': "January", 'a': "Mon", 'A': "Monday", 'z': "-0700", 'Z': "UTC", 'G': "2006", '%': "%",
	'F': "2006-01-02", 'T': "15:04:05", 'x': "01/02/06", 'X': "15:04:05", 'c': "Mon Jan _2 15:04:05 2006",
}

// isTimeFormat goes by the directives that printf does not share.
func isTimeFormat(word string) bool {
	for i := 1; i < len(word); i++ {
		if word[i-1] == '%' && strings.IndexByte("YymHIMbBjT", word[i]) >= 0 {
			return true
		}
	}
	return false
}

func timeFormat(directives string) format {
	return func(g *generator) string {
		moment := g.moment()
		var out []byte
		for i := 0; i < len(directives); i++ {
			if directives[i] != '%' || i+1 == len(directives) {
				out = append(out, directives[i])
				continue
			}
			i++
			switch layout, known := timeLayouts[directives[i]]; {
			case known:
				out = moment.AppendFormat(out, layout)
			case directives[i] == 'f':
				out = fmt.Appendf(out, "%06d", moment.Nanosecond()/1000)
			default: // the number of a week or of a day in it
				out = strconv.AppendInt(out, int64(1+g.IntN(6)), 10)
			}
		}
		return strings.ToValidUTF8(string(out), "")
	}
}

// below is any number under n, but often the first or the last.
func (g *generator) below(n int) int {
	if g.oneIn(4) {
		return g.IntN(2) * (n - 1)
	}
	return g.IntN(n)
}

func (g *generator) moment() time.Time {
	year := oneOf(g, []int{1900, 2000, 2023, 2024, 1960 + g.IntN(120), 1960 + g.IntN(120), 1 + g.below(9999), g.below(100)}) // only some parsers know a year 0
	month := time.Month(1 + g.below(12))
	days := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
	zone := time.FixedZone("", 1800*g.IntN(2)*(g.IntN(49)-24))
	return time.Date(year, month, 1+g.below(days), g.below(24), g.below(60), g.below(60), 1000*g.below(microsPerSecond), zone)
}

func (g *generator) timestamp() string {
	return g.moment().Format("2006-01-02" + oneOf(g, []string{"T", "T", " "}) + "15:04:05" + oneOf(g, []string{"", "", "Z", "-07:00", ".000000"}))
}

func (g *generator) charactersOf(alphabet string, length int) string {
	out := make([]byte, length)
	for i := range out {
		out[i] = alphabet[g.IntN(len(alphabet))]
	}
	return string(out)
}

func (g *generator) hex(length int) string { return g.charactersOf(digits+"abcdef", length) }

func (g *generator) name() string {
	if words := g.dictionary.words; len(words) > 0 && g.oneIn(3) {
		return oneOf(g, words)
	}
	return g.charactersOf(lowercase, 1+g.IntN(6))
}

func joined(count int, separator string, piece func() string) string {
	pieces := make([]string, count)
	for i := range pieces {
		pieces[i] = piece()
	}
	return strings.Join(pieces, separator)
}

func (g *generator) uuid() string {
	return g.hex(8) + "-" + g.hex(4) + "-" + g.charactersOf("1444457", 1) + g.hex(3) + "-" + g.charactersOf("89ab0c", 1) + g.hex(3) + "-" + g.hex(12)
}

func (g *generator) ipv4() string {
	return joined(4, ".", func() string {
		if g.oneIn(3) { // where the count of digits, or a leading one, changes
			return strconv.Itoa(oneOf(g, []int{0, 1, 9, 10, 99, 100, 127, 172, 192, 199, 200, 249, 250, 255, 256}))
		}
		return strconv.Itoa(g.IntN(256))
	})
}

func (g *generator) host() string {
	return joined(1+g.IntN(2), ".", g.name) + oneOf(g, []string{".com", ".org", ".co.uk", ".io"})
}

// sometimes returns text one time in three.
func (g *generator) sometimes(text string) string { return oneOf(g, []string{"", "", text}) }

func (g *generator) url() string {
	query := joined(1+g.IntN(3), "&", func() string { return g.name() + "=" + g.name() + g.sometimes("%20") })
	return oneOf(g, []string{"http", "https", "https", "ftp"}) + "://" + g.host() + g.sometimes(":"+strconv.Itoa(g.below(1<<16))) +
		"/" + joined(g.IntN(3), "/", g.name) + g.sometimes("?"+query) + g.sometimes("#"+g.name())
}

func (g *generator) email() string {
	return joined(1+g.IntN(2), g.charactersOf("..+_-", 1), g.name) + "@" + g.host()
}

func (g *generator) version() string {
	number := func() string { return strconv.Itoa(g.IntN(1 + g.IntN(14))) }
	return g.sometimes("v") + joined(oneOf(g, []int{2, 3, 3, 3}), ".", number) + g.sometimes(oneOf(g, []string{"-rc", "-alpha.", "+", "b"})+number())
}

func (g *generator) colour() string { return "#" + g.hex(oneOf(g, []int{3, 6, 6, 8})) }

func (g *generator) path() string {
	step := func() string { return oneOf(g, []string{g.name(), g.name(), g.name(), "..", ".", ""}) }
	return g.sometimes("/") + joined(1+g.IntN(4), "/", step) + g.sometimes(oneOf(g, []string{".txt", ".tar.gz", ".py", "/"}))
}

func quoted(text string) string {
	out, _ := json.Marshal(text) // a string always can be
	return string(out)
}

func (g *generator) jsonObject() string { return g.jsonMembers(0) }

func (g *generator) jsonMembers(depth int) string {
	return "{" + joined(g.IntN(5-depth), ", ", func() string {
		key := g.name()
		if words := g.dictionary.words; len(words) > 0 && !g.oneIn(4) {
			key = oneOf(g, words)
		}
		return quoted(key) + ": " + g.jsonValue(depth+1)
	}) + "}"
}

func (g *generator) jsonValue(depth int) string {
	switch roll := g.IntN(10); {
	case roll < 3:
		return quoted(g.name())
	case roll < 6 || depth > 3:
		return strconv.Itoa(g.IntN(120) - 20)
	case roll < 8:
		return oneOf(g, []string{"null", "true", "false", "1.5", `""`})
	case roll == 8:
		return "[" + joined(g.IntN(4), ", ", func() string { return g.jsonValue(depth + 1) }) + "]"
	default:
		return g.jsonMembers(depth)
	}
}
