package featd

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"featd.internal/featd.git/clients/go/featdpb"
)

func startWriter(t *testing.T, client *Client, table string, options ...WriterOption) *Writer {
	writer := must(client.NewWriter(table, options...))
	t.Cleanup(func() { _ = writer.Close(t.Context()) })
	return writer
}

func queue(t *testing.T, writer *Writer, changes ...Change) {
	t.Helper()
	for _, change := range changes {
		check(t, writer.Write(t.Context(), change))
	}
}

func TestWriterBatchesByRowsBytesAndTime(t *testing.T) {
	rows := numberedRows(6)
	for name, c := range map[string]struct {
		size    WriterOption
		delay   time.Duration
		changes []Change
		calls   []int
	}{
		"rows":  {BatchSize(3, 1<<20), time.Hour, rows, []int{3, 3}},
		"bytes": {BatchSize(100, rows[0].size+1), time.Hour, rows, []int{2, 2, 2}},
		"full":  {QueueSize(2, 1<<20), time.Hour, rows, []int{2, 2, 2}},
		"time":  {BatchSize(100, 1<<20), time.Millisecond, rows[:1], []int{1}},
	} {
		t.Run(name, func(t *testing.T) {
			var calls []int
			client := connect(t, intercepting(func(_ context.Context, request *featdpb.WriteRequest, _ any, send func() error) error {
				calls = append(calls, len(request.Rows))
				return send()
			}))
			writer := startWriter(t, client, create(t, client, "n int64"), c.size, BatchDelay(c.delay))
			queue(t, writer, c.changes...)
			eventually(t, func() bool { return writer.Counts()[Applied] == int64(len(c.changes)) })
			equal(t, calls, c.calls)
		})
	}
}

func TestWriterBlocksWhenFull(t *testing.T) {
	rows := numberedRows(3)
	for _, size := range []WriterOption{QueueSize(2, 1<<20), QueueSize(100, rows[0].size+1)} {
		gate := make(chan struct{})
		client := connect(t, intercepting(func(_ context.Context, _ *featdpb.WriteRequest, _ any, send func() error) error {
			<-gate
			return send()
		}))
		table := create(t, client, "n int64")
		writer := startWriter(t, client, table, size)
		queue(t, writer, rows[:2]...)
		blocked, unflushed := writer.Write(briefly(t), Delete("0")), writer.Flush(briefly(t))
		close(gate)
		fails(t, blocked, context.DeadlineExceeded, "full")
		fails(t, unflushed, context.DeadlineExceeded, "2 rows")
		queue(t, writer, rows[2])
		check(t, writer.Close(t.Context()))
		equal(t, stored(t, client, table, "0", "1", "2"), []int64{0, 1, 2})
	}
}

func TestWriterKeepsEachKeysOrderThroughRetries(t *testing.T) {
	client := connect(t, withholding(func(*featdpb.Row) bool { return rand.N(20) == 0 }))
	table := create(t, client, "n int64")
	writer := startWriter(t, client, table, BatchSize(40, 1<<20), QueueSize(100, 1<<20), RetryFor(patient))
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			last := map[string]int64{}
			for _, n := range numbers(200) {
				key, op := fmt.Sprint(worker, "/", rand.N(12)), rand.N(3)
				last[key] = []int64{n, n, -1}[op]
				err := writer.Write(t.Context(), []Change{Put(key, Fields{"n": n}), Patch(key, Fields{"n": n}), Delete(key)}[op])
				if n%50 == 49 {
					err = errors.Join(err, writer.Flush(t.Context()))
					for key, want := range last {
						if got := stored(t, client, table, key)[0]; got != want {
							t.Errorf("%s is %d, not %d", key, got, want)
						}
					}
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	equal(t, writer.Counts(), map[Verdict]int64{Applied: 800})
}

func TestWriterCopiesValues(t *testing.T) {
	client := connect(t)
	table := create(t, client, "list array<int64>", "blob bytes")
	writer, list, blob := startWriter(t, client, table, BatchDelay(time.Hour)), []int64{1}, []byte{1}
	queue(t, writer, Put("k", Fields{"list": list, "blob": blob}))
	list[0], blob[0] = 2, 2
	check(t, writer.Flush(t.Context()))
	rows := must(client.Get(t.Context(), table, []string{"k"}))
	equal(t, must(ColumnOf[[]int64](rows, "list")).Or(nil), [][]int64{{1}})
	equal(t, must(ColumnOf[[]byte](rows, "blob")).Or(nil), [][]byte{{1}})
}

func TestWriterReportsEachFailureOnceAndStaleIsNone(t *testing.T) {
	client, now := connect(t), time.Now()
	table := create(t, client, "ts timestamp", "n int64")
	var seen []string
	writer := startWriter(t, client, table, OnOutcome(func(o Outcome) { seen = append(seen, o.Change.Key()+" "+o.Verdict.String()) }))
	queue(t, writer, Put("k", Fields{"ts": now, "n": 1}), Put("k", Fields{"ts": now.Add(-time.Hour)}))
	check(t, writer.Flush(t.Context()))
	queue(t, writer, Put("bad", Fields{"n": "x"}), Put("good", Fields{"n": 2}))
	fails(t, writer.Flush(t.Context()), ErrInvalid, `key "bad"`)
	check(t, writer.Flush(t.Context()))
	queue(t, writer, Put("early", Fields{"ts": now.Add(time.Hour)}))
	fails(t, writer.Close(t.Context()), ErrTooFarAhead, `key "early"`)
	check(t, writer.Close(t.Context()))
	fails(t, writer.Write(t.Context(), Delete("k")), ErrClosed, "writer")

	equal(t, seen, []string{"k STALE", "bad INVALID", "early TOO_FAR_AHEAD"})
	equal(t, writer.Counts(), map[Verdict]int64{Applied: 2, Stale: 1, Invalid: 1, TooFarAhead: 1})
	equal(t, stored(t, client, table, "k", "good"), []int64{1, 2})
}

func TestWriterBoundsItsFailuresAndLosesNone(t *testing.T) {
	client, bad := connectTo(t, []string{silentAddress(t)}), Put("k", Fields{"n": struct{}{}})
	handled := 0
	writer := startWriter(t, client, "t", OnOutcome(func(Outcome) { handled++ }))
	for range maxFailures + 5 {
		queue(t, writer, bad)
	}
	failed := failuresOf(t, writer.Close(t.Context()))
	equal(t, []int{len(failed.Failures), failed.Omitted, handled}, []int{maxFailures, 5, maxFailures + 5})

	writer = startWriter(t, client, "t", QueueSize(10, 1<<20))
	accepted := 0
	for accepted <= maxFailures+10 && writer.Write(t.Context(), bad) == nil {
		accepted++
	}
	fails(t, writer.Write(t.Context(), bad), ErrUnreported, "Flush")
	equal(t, len(failuresOf(t, writer.Flush(t.Context())).Failures), accepted)
	queue(t, writer, bad)
}

func TestWriterGivesUpOnAServerThatIsDown(t *testing.T) {
	client := connectTo(t, []string{silentAddress(t)})
	writer := startWriter(t, client, "t", RetryFor(50*time.Millisecond), BatchSize(2, 1<<20))
	queue(t, writer, numberedRows(10)...)
	fails(t, writer.Flush(t.Context()), ErrUnavailable, "10 rows failed")
	equal(t, writer.Counts(), map[Verdict]int64{Unavailable: 10})
}

func TestCloseThatRunsOutOfTimeReportsEveryRow(t *testing.T) {
	writer := startWriter(t, connectTo(t, []string{silentAddress(t)}), "t", RetryFor(time.Hour), QueueSize(4, 1<<20), BatchSize(2, 1<<20))
	queue(t, writer, numberedRows(4)...)
	blocked := make(chan error)
	go func() { blocked <- writer.Write(t.Context(), Delete("k")) }()
	failures := failuresOf(t, writer.Close(briefly(t))).Failures
	fails(t, <-blocked, ErrClosed, "")
	equal(t, len(failures), 4)
	for n, failure := range failures {
		equal(t, []any{failure.Verdict, failure.Change.Fields()}, []any{Unavailable, Fields{"n": n}})
	}
}

func TestCloseMakesNoMoreCallsToAServerOnlyIfItIsSilent(t *testing.T) {
	for code, want := range map[codes.Code]int{codes.DeadlineExceeded: 1, codes.Unavailable: 3} {
		calls := 0
		client := connect(t, intercepting(func(context.Context, *featdpb.WriteRequest, any, func() error) error {
			calls++
			return status.Error(code, "scripted")
		}))
		writer := startWriter(t, client, "t", RetryFor(0), BatchDelay(time.Hour))
		queue(t, writer, Put("k", Fields{}), Patch("k", Fields{}), Put("k", Fields{}))
		fails(t, writer.Close(t.Context()), ErrUnavailable, "3 rows failed")
		equal(t, calls, want)
	}
}

func TestBadWriterOptionsAreRefused(t *testing.T) {
	client := connectTo(t, []string{silentAddress(t)})
	for _, option := range []WriterOption{BatchSize(0, 1), QueueSize(1, 0), BatchDelay(-1), RetryFor(-1)} {
		fails(t, errorIn(client.NewWriter("t", option)), ErrInvalid, "")
	}
}
