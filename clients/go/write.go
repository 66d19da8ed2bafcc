package featd

import (
	"context"
	"strings"
)

// Write applies any number of changes, those of each key in order, and gives a verdict for each.
// One that fails does not stop the others, and the error is then a [*WriteError].
//
// Until the deadline it retries what was surely not written, and what may have been if it has an
// event time. A change with none that may have been written is [Unknown].
func (c *Client) Write(ctx context.Context, table string, changes ...Change) ([]Verdict, error) {
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	verdicts := make([]Verdict, len(changes))
	var failures []Outcome
	send := func(rows []*Outcome) { (&delivery{client: c, table: table}).run(ctx, ctx, rows) }
	for i, outcome := range deliver(changes, send) {
		if verdicts[i] = outcome.Verdict; outcome.Err != nil {
			failures = append(failures, outcome)
		}
	}
	if failures != nil {
		return verdicts, &WriteError{Failures: failures}
	}
	return verdicts, nil
}

// deliver settles every change. send is given the rows of each call, and sets their verdicts.
func deliver(changes []Change, send func(rows []*Outcome)) []Outcome {
	outcomes := make([]Outcome, len(changes))
	var sound []*Outcome
	for i, change := range changes {
		if change.op == 0 {
			change.err = invalid("a change must come from Put, Patch, Delete or DeleteAt")
		}
		if outcomes[i] = (Outcome{change, Invalid, change.err}); change.err == nil {
			sound = append(sound, &outcomes[i])
		}
	}
	// Each call is settled before the next begins, so nothing can overtake a retry.
	for _, rows := range groupIntoCalls(sound) {
		send(rows)
	}
	return outcomes
}

// Well under the limit, so that a busy server gets through a call within its deadline.
const targetCallBytes = 4 << 20

// groupIntoCalls gives calls to be made in order. A call has one op, and a delete one time. A
// change joins the latest call of its sort, unless its key is in a later one.
func groupIntoCalls(rows []*Outcome) (calls [][]*Outcome) {
	type sort struct {
		op     Op
		timeMs int64
	}
	latestOfSort, latestOfKey := map[sort]int{}, map[string]int{}
	var sizes []int
	for _, row := range rows {
		sort, key := sort{row.Change.op, row.Change.timeMs}, orderKey(row.Change.key)
		call, ok := latestOfSort[sort]
		if !ok || call < latestOfKey[key] || len(calls[call]) == maxCallRows ||
			sizes[call]+row.Change.size > targetCallBytes {
			call, calls, sizes = len(calls), append(calls, nil), append(sizes, 0)
		}
		calls[call] = append(calls[call], row)
		sizes[call] += row.Change.size
		latestOfSort[sort], latestOfKey[key] = call, call
	}
	return calls
}

// orderKey is the same for all spellings of an int64 key, such as "42", "+042" and "42.0". Some
// different string keys share one too, which only keeps more order than they need.
func orderKey(key string) string {
	digits, isNegative := strings.CutPrefix(key, "-")
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(digits, "+"), ".")
	if strings.Trim(whole, "0123456789") != "" || strings.Trim(fraction, "0") != "" {
		return key
	}
	if whole = strings.TrimLeft(whole, "0"); isNegative && whole != "" {
		return "-" + whole
	}
	return whole
}
