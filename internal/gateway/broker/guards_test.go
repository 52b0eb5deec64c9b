package broker

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These addresses are only classified, never dialled.
func TestAddressGuard(t *testing.T) {
	production := newGuardedDialler(Options{})
	for forbidden, list := range map[bool]string{
		true: `0.0.0.0 0.255.255.255 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255 168.63.129.16 169.254.0.1
			172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1
			224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:0:10.0.0.1 fc00::1 fd00::1 fe80::1 fec0::1 ff02::1 100::1
			64:ff9b:1::1 2001::1 2001:2::1 2001:db8::1 3fff::1 5f00::1 2600::1%eth0`,
		false: `1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 128.0.0.0 172.15.255.255 172.32.0.0 192.169.0.0
			198.20.0.0 223.255.255.255 2001:200::1 2600::1`,
	} {
		for text := range strings.FieldsSeq(list) {
			address := netip.MustParseAddr(text)
			forms := []netip.Addr{address}
			if address.Is4() {
				v := address.As4()
				forms = append(forms, netip.MustParseAddr("::ffff:"+text), netip.MustParseAddr("64:ff9b::"+text),
					netip.AddrFrom16([16]byte{0x20, 0x02, v[0], v[1], v[2], v[3]}))
			}
			for _, form := range forms {
				if production.forbids(form) != forbidden {
					t.Errorf("%v: forbidden should be %v", form, forbidden)
				}
			}
		}
	}
	if !production.forbids(netip.Addr{}) {
		t.Error("the zero address is allowed")
	}
}

func TestDiallerUsesTheAddressesThatItChecked(t *testing.T) {
	answers := [][]netip.Addr{
		{netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("::ffff:" + madeUpAddress)},
		{netip.MustParseAddr("127.0.0.1")},
	}
	var dialled []string
	d := newGuardedDialler(Options{
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			answer := answers[0]
			answers = answers[1:]
			return answer, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = append(dialled, address)
			return nil, errors.New("down")
		},
	})
	for _, cause := range []string{"not be reached", "not public"} {
		if _, err := d.connect(t.Context(), "tcp", "rebinding.test:443"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if want := []string{"[2001:db8::1]:443", madeUpAddress + ":443"}; !slices.Equal(dialled, want) {
		t.Errorf("dialled %q, want %q", dialled, want)
	}
}

func TestURLRuleAgreesWithItsGrammar(t *testing.T) {
	grammar := regexp.MustCompile(`^[hH][tT]{2}[pP][sS]://[oO][kK]\.test(:443)?([/?#][!-\[\]-~]*)?$`)
	starts := []string{"https://ok.test", "HTTPS://OK.test", "https://", "http://ok.test", "https:/", ""}
	pieces := []string{"ok.test", "o\u212a.test", "bad.test", "localhost", "1.2", ".", ":", ":443", "@", "/", "/", "?", "#", `\`, " ", "\n", "%2f", "[", "]"}
	random := rand.New(rand.NewPCG(3, 4))
	allowed := 0
	for range 20_000 {
		parts := []string{starts[random.IntN(len(starts))]}
		for range random.IntN(6) {
			parts = append(parts, pieces[random.IntN(len(pieces))])
		}
		raw := strings.Join(parts, "")
		target, err := grantedURL(raw, []string{"ok.test", "localhost", "1.2"})
		if (err == nil) != grammar.MatchString(raw) {
			t.Fatalf("%q gave %v, %v", raw, target, err)
		}
		if err != nil {
			continue
		}
		allowed++
		if again, err := url.Parse(target.String()); err != nil || again.Scheme != "https" || again.Host != "ok.test" || again.User != nil {
			t.Fatalf("%q would fetch %v", raw, target)
		}
	}
	if allowed < 1000 {
		t.Errorf("only %d URLs were allowed", allowed)
	}
}
