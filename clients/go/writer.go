package featd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// How much a writer keeps of the failures that Flush has yet to report.
const (
	maxFailures     = 1000
	maxFailureBytes = 16 << 20
)

// A Writer writes changes to one table in the background, in batches, as [Client.Write] does. It is
// safe for concurrent use, and must be closed.
//
// No failure is lost. With an [OnOutcome] handler, that is given each one, and Flush lists the first
// 1,000 (or 16 MiB) and counts the rest. Without a handler Flush lists them all, and once so many are
// waiting, Write returns [ErrUnreported] until it has been called.
type Writer struct {
	client   *Client
	table    string
	settings writerSettings
	abandon  context.CancelFunc
	wake     chan struct{} // Tells the goroutine that a batch may be due.
	done     chan struct{}
	silence  error // Of the goroutine's latest call, if it had no answer in time.

	mutex        sync.Mutex
	progress     chan struct{} // Closed and replaced whenever waiting callers should look again.
	queue        []queuedChange
	queuedBytes  int
	heldBytes    int // Queued or in flight.
	accepted     int64
	settled      int64
	flushThrough int64 // This many of the accepted changes are wanted without delay.
	isClosed     bool
	counts       map[Verdict]int64
	failures     WriteError
	failureBytes int
}

type queuedChange struct {
	Change
	acceptedAt time.Time
}

// NewWriter starts a writer. It fails only for a bad option.
func (c *Client) NewWriter(table string, options ...WriterOption) (*Writer, error) {
	settings, err := writerSettingsOf(options)
	if err != nil {
		return nil, err
	}
	ctx, abandon := context.WithCancel(context.Background())
	w := &Writer{
		client:   c,
		table:    table,
		settings: settings,
		abandon:  abandon,
		wake:     make(chan struct{}, 1),
		done:     make(chan struct{}),
		progress: make(chan struct{}),
		counts:   map[Verdict]int64{},
	}
	go w.run(ctx)
	return w, nil
}

// Write queues a change, and blocks while the queue is full. An error means that it was not queued.
func (w *Writer) Write(ctx context.Context, change Change) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.await(ctx, func() bool { return w.isClosed || !w.isFull() }); err != nil {
		return fmt.Errorf("featd: the writer is full: %w", err)
	}
	if w.isClosed {
		return fmt.Errorf("featd: the writer is %w", ErrClosed)
	}
	if w.settings.onOutcome == nil && w.hasManyFailures() {
		return errorOf(ErrUnreported, "call Flush; %v", &w.failures)
	}
	w.queue = append(w.queue, queuedChange{change, time.Now()})
	w.accepted++
	w.queuedBytes += change.size
	w.heldBytes += change.size
	if len(w.queue) == 1 || w.isUrgent() {
		nudge(w.wake)
	}
	return nil
}

// Flush waits until every change queued before it has its verdict. It returns a [*WriteError] with
// the failures that no earlier Flush has reported. If ctx ends first, the writer carries on.
func (w *Writer) Flush(ctx context.Context) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	wanted := w.accepted
	w.flushThrough = wanted
	nudge(w.wake)
	if err := w.await(ctx, func() bool { return w.settled >= wanted }); err != nil {
		return fmt.Errorf("featd: %d rows are not yet flushed: %w", wanted-w.settled, err)
	}
	return w.takeFailures()
}

// Close flushes and stops the writer. If ctx ends first, the changes that are left fail as
// [Unavailable] or [Unknown], and are reported like any others. They also do if the server has
// gone silent, after about [RetryFor] and one timeout.
func (w *Writer) Close(ctx context.Context) error {
	w.mutex.Lock()
	w.isClosed = true
	w.announceProgress()
	w.mutex.Unlock()
	nudge(w.wake)

	select {
	case <-w.done:
	case <-ctx.Done():
	}
	w.abandon()
	<-w.done

	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.takeFailures()
}

// Counts gives how many changes have had each verdict so far.
func (w *Writer) Counts() map[Verdict]int64 {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return maps.Clone(w.counts)
}

func (w *Writer) run(ctx context.Context) {
	defer close(w.done)
	ranOutOfTime := false
	for batch := w.nextBatch(); batch != nil; batch = w.nextBatch() {
		start := time.Now()
		// In one long outage, each queued batch must not wait the whole time anew.
		if ranOutOfTime || w.silence != nil {
			start = batch[len(batch)-1].acceptedAt
		}
		changes := make([]Change, len(batch))
		for i, queued := range batch {
			changes[i] = queued.Change
		}
		clear(batch) // The queue's array would keep the rows alive.
		patience, cancel := context.WithDeadline(ctx, start.Add(w.settings.retryFor))
		outcomes := deliver(changes, func(rows []*Outcome) { w.send(ctx, patience, rows) })
		ranOutOfTime = endOf(patience) != nil && slices.ContainsFunc(outcomes, func(o Outcome) bool {
			return o.Verdict == Unavailable || o.Verdict == Unknown
		})
		cancel()
		w.settle(outcomes)
	}
}

func (w *Writer) send(ctx, patience context.Context, rows []*Outcome) {
	w.mutex.Lock()
	isClosed := w.isClosed
	w.mutex.Unlock()
	// Or a server that has gone silent would hold Close up for a timeout for each call.
	if isClosed && w.silence != nil && endOf(patience) != nil {
		err := errorOf(ErrUnavailable, "it was not sent: %v", w.silence)
		for _, row := range rows {
			row.Verdict, row.Err = Unavailable, err
		}
		return
	}
	call := delivery{client: w.client, table: w.table}
	call.run(ctx, patience, rows)
	w.silence = call.silence
}

// nextBatch waits until one is due. It gives nil once the writer is closed and empty.
func (w *Writer) nextBatch() []queuedChange {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for len(w.queue) > 0 || !w.isClosed {
		var due <-chan time.Time
		if len(w.queue) > 0 {
			wait := w.settings.batchDelay - time.Since(w.queue[0].acceptedAt)
			if wait <= 0 || w.isUrgent() {
				return w.takeBatch()
			}
			due = time.After(wait)
		}
		w.mutex.Unlock()
		select {
		case <-w.wake:
		case <-due:
		}
		w.mutex.Lock()
	}
	return nil
}

func (w *Writer) settle(outcomes []Outcome) {
	for _, outcome := range outcomes {
		if w.settings.onOutcome != nil && (outcome.Err != nil || outcome.Verdict == Stale) {
			w.settings.onOutcome(outcome)
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, outcome := range outcomes {
		w.settled++
		w.heldBytes -= outcome.Change.size
		w.counts[outcome.Verdict]++
		if outcome.Err != nil {
			w.keepFailure(outcome)
		}
	}
	w.announceProgress()
}

// The methods below need the mutex.

func (w *Writer) await(ctx context.Context, isReady func() bool) error {
	for !isReady() {
		if err := ctx.Err(); err != nil {
			return err
		}
		progress := w.progress
		w.mutex.Unlock()
		select {
		case <-progress:
		case <-ctx.Done():
		}
		w.mutex.Lock()
	}
	return nil
}

func (w *Writer) announceProgress() {
	close(w.progress)
	w.progress = make(chan struct{})
}

func (w *Writer) isFull() bool {
	return w.accepted-w.settled >= int64(w.settings.queueRows) || w.heldBytes >= w.settings.queueBytes
}

func (w *Writer) isUrgent() bool {
	return len(w.queue) >= w.settings.batchRows || w.queuedBytes >= w.settings.batchBytes ||
		w.isFull() || w.isClosed || w.settled < w.flushThrough
}

func (w *Writer) takeBatch() []queuedChange {
	count, bytes := 0, 0
	for ; count < min(len(w.queue), w.settings.batchRows) && bytes < w.settings.batchBytes; count++ {
		bytes += w.queue[count].size
	}
	batch := w.queue[:count]
	w.queue, w.queuedBytes = w.queue[count:], w.queuedBytes-bytes
	return batch
}

func (w *Writer) hasManyFailures() bool {
	return len(w.failures.Failures) >= maxFailures || w.failureBytes >= maxFailureBytes
}

// With no handler the list may pass its limit, but by no more than the queue holds.
func (w *Writer) keepFailure(outcome Outcome) {
	if w.settings.onOutcome != nil && w.hasManyFailures() {
		w.failures.Omitted++
		return
	}
	w.failures.Failures = append(w.failures.Failures, outcome)
	w.failureBytes += outcome.Change.size
}

func (w *Writer) takeFailures() error {
	failures := w.failures
	w.failures, w.failureBytes = WriteError{}, 0
	if len(failures.Failures) == 0 {
		return nil
	}
	return &failures
}
