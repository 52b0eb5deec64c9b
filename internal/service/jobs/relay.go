package jobs

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// This file brings other processes' news to the hub.

const (
	channel      = "proofmark_queue"
	runsPerPoll  = 500
	silenceLimit = 30 * time.Second // after which a listener makes sure of its connection
)

// poll asks about all the watched runs together, and about nothing if there are none.
func (q *Queue) poll() {
	for pause(q.open, q.dialect.pollEvery) {
		for ids := range slices.Chunk(q.hub.watchedRuns(), runsPerPoll) {
			_ = q.read(q.open, func(s session) error { // the next round tries again
				found, err := collect(s, func(row scanner) (item news, err error) {
					err = row.Scan(&item.run, &item.seq, &item.state)
					return item, err
				}, "SELECT id, last_seq, state FROM queue_runs WHERE id IN ("+placeholders(len(ids))+")", ids...)
				for _, item := range found {
					q.hub.update(item)
				}
				return err
			})
		}
	}
}

func (t *transaction) notify() error {
	if t.q.dialect.notify == "" {
		return nil
	}
	for _, item := range t.news {
		if err := t.exec(t.q.dialect.notify, fmt.Sprintln(item.run, item.seq, item.state)); err != nil {
			return err
		}
	}
	return nil
}

// listen keeps one of PostgreSQL's connections for notifications.
func (q *Queue) listen() {
	for again := true; again; again = pause(q.open, 500*time.Millisecond) {
		conn, err := q.db.Conn(q.open)
		if err != nil {
			continue
		}
		_ = conn.Raw(func(raw any) error {
			if ours, is := raw.(*stdlib.Conn); is {
				q.log.Debug("stopped listening", "error", q.relay(ours.Conn()))
			}
			return driver.ErrBadConn // so that it does not go back to the pool
		})
		conn.Close()
	}
}

func (q *Queue) relay(conn *pgx.Conn) error {
	for {
		limited, cancel := context.WithTimeout(q.open, tryTime)
		_, err := conn.Exec(limited, "LISTEN "+channel)
		cancel()
		if err != nil {
			return err
		}
		q.hub.wakeWorkers()
		for err == nil {
			err = q.relayOne(conn)
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
}

func (q *Queue) relayOne(conn *pgx.Conn) error {
	limited, cancel := context.WithTimeout(q.open, silenceLimit)
	defer cancel()
	notice, err := conn.WaitForNotification(limited)
	if err != nil {
		return err
	}
	var item news
	if _, err := fmt.Sscan(notice.Payload, &item.run, &item.seq, &item.state); err == nil {
		q.hub.announce(item)
	}
	return nil
}
