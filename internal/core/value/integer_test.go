package value_test

import (
	"flag"
	"math/big"
	"os"
	"testing"

	"pgregory.net/rapid"

	"proofmark/internal/core/value"
)

// TestMain fixes the seed, so that a failure is never luck. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// bigInts crowd around the powers of two at which the representation or the encoding changes.
var bigInts = rapid.Custom(func(t *rapid.T) *big.Int {
	n := new(big.Int)
	if rapid.Bool().Draw(t, "near a power") {
		n.Lsh(big.NewInt(1), rapid.SampledFrom([]uint{0, 15, 30, 31, 32, 45, 53, 60, 62, 63, 64, 75, 1024}).Draw(t, "bits"))
		n.Add(n, big.NewInt(rapid.Int64Range(-2, 2).Draw(t, "offset")))
	} else {
		n.SetBytes(rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, "magnitude"))
	}
	if rapid.Bool().Draw(t, "negative") {
		n.Neg(n)
	}
	return n
})

func TestIntegerAgreesWithMathBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := bigInts.Draw(t, "x"), bigInts.Draw(t, "y")
		a, b := value.Large(new(big.Int).Set(x)), value.Large(new(big.Int).Set(y))
		expect := func(name string, got value.Integer, want *big.Int) {
			// Cmp and the encoding rely on every number that fits being held small.
			if _, fits := got.Int64(); got.String() != want.String() || fits != want.IsInt64() {
				t.Fatalf("%s gives %s (small: %v), want %s", name, got, fits, want)
			}
		}
		expect("Add", a.Add(b), new(big.Int).Add(x, y))
		expect("Sub", a.Sub(b), new(big.Int).Sub(x, y))
		expect("Mul", a.Mul(b), new(big.Int).Mul(x, y))
		expect("Neg", a.Neg(), new(big.Int).Neg(x))
		expect("Abs", a.Abs(), new(big.Int).Abs(x))
		if y.Sign() != 0 {
			expect("Quo", a.Quo(b), new(big.Int).Quo(x, y))
			expect("Mod", a.Mod(b), new(big.Int).Mod(x, y))
		}
		expect("the first operand, afterwards,", a, x)
		expect("the second operand, afterwards,", b, y)
		if f, _ := x.Float64(); a.Float() != f || a.Cmp(b) != x.Cmp(y) || a.Sign() != x.Sign() || a.BitLen() != x.BitLen() {
			t.Fatalf("Float %v, Cmp %d, Sign %d, BitLen %d", a.Float(), a.Cmp(b), a.Sign(), a.BitLen())
		}
	})
}

// Overflow needs two particular operands at once, which random draws seldom bring together.
func TestIntegerAtTheEdgesOf64Bits(t *testing.T) {
	edges := []int64{0, 1, -1, 2, -2, 1 << 31, -1 << 31, 1 << 32, 1<<63 - 1, -1<<63 + 1, -1 << 63}
	for _, x := range edges {
		for _, y := range edges {
			a, b, bigX, bigY := value.Small(x), value.Small(y), big.NewInt(x), big.NewInt(y)
			got := []value.Integer{a.Add(b), a.Sub(b), a.Mul(b)}
			want := []*big.Int{new(big.Int).Add(bigX, bigY), new(big.Int).Sub(bigX, bigY), new(big.Int).Mul(bigX, bigY)}
			if y != 0 {
				got, want = append(got, a.Quo(b), a.Mod(b)), append(want, new(big.Int).Quo(bigX, bigY), new(big.Int).Mod(bigX, bigY))
			}
			for i := range got {
				if got[i].Big().Cmp(want[i]) != 0 {
					t.Errorf("%d %c %d gives %s, want %s", x, "+-*/%"[i], y, got[i], want[i])
				}
			}
		}
	}
}
