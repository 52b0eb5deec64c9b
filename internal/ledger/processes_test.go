//go:build unix

package ledger

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"
)

const writerVariable = "PROOFMARK_TEST_WRITER"

// TestMain lets this program be a writer, which appends until it is killed and prints each id once it is recorded.
func TestMain(m *testing.M) {
	database := os.Getenv(writerVariable)
	if database == "" {
		os.Exit(m.Run())
	}
	l, err := Locate("", database)
	if err != nil {
		panic(err)
	}
	for n := 0; ; n++ {
		report := sampleRun(n)
		if err := l.Append(context.Background(), report, userKey); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(report.ID)
	}
}

// These writers do nothing but append, so the kills land inside transactions. They also race to make the ledger.
func TestWritersThatAreKilledLoseNothingAcknowledged(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		var acknowledged sync.Map
		var writers sync.WaitGroup
		for range 8 {
			writers.Go(func() {
				for range 4 {
					writer := exec.Command(os.Args[0])
					writer.Env, writer.Stderr = append(os.Environ(), writerVariable+"="+addressOf(l)), os.Stderr
					ids, _ := writer.StdoutPipe()
					if err := writer.Start(); err != nil {
						t.Error(err)
						return
					}
					for lines := bufio.NewScanner(ids); lines.Scan(); {
						acknowledged.Store(lines.Text(), true)
						time.AfterFunc(rand.N(30*time.Millisecond), func() { _ = writer.Process.Kill() })
					}
					if _ = writer.Wait(); writer.ProcessState.Exited() {
						t.Error("a writer failed")
					}
					if result, err := l.Verify(t.Context(), trusted, nil); err != nil || !result.Whole {
						t.Errorf("while others write, verify gives %+v and %v", result, err)
					}
				}
			})
		}
		writers.Wait()
		for id := range acknowledged.Range {
			_, err := l.Find(t.Context(), id.(string), trusted)
			must(t, err)
		}
		if result := audit(t, l, nil); !result.Whole || result.Entries < 32 {
			t.Errorf("verify gives %+v", result)
		}
	})
}
