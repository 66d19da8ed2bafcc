package featd

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"featd.internal/featd.git/clients/go/featdpb"
)

// A delivery takes the rows of one call to their final verdicts.
type delivery struct {
	client         *Client
	table          string
	eventTimeField *string           // Asked for only once a row's fate is in doubt.
	inDoubt        map[*Outcome]bool // Rows that an earlier attempt may have written.
	silence        error             // Of the latest attempt, if it had no answer in time.
}

// run makes calls with ctx, and retries them until patience ends.
func (d *delivery) run(ctx, patience context.Context, rows []*Outcome) {
	d.inDoubt = map[*Outcome]bool{}
	for attempt, pending := 0, rows; ; attempt++ {
		d.attempt(ctx, pending)
		if pending = d.toRetry(patience, pending); len(pending) == 0 {
			break
		}
		if !backOff(patience, attempt) {
			for _, row := range pending {
				if row.Err != nil && !isInterruption(row.Err) {
					row.Err = gaveUp(row.Err, endOf(patience))
				}
			}
			break
		}
	}
	for _, row := range rows {
		if row.Verdict == Unknown || d.inDoubt[row] && row.Err != nil {
			row.Verdict, row.Err = Unknown, fmt.Errorf("%w: %w", ErrMaybeWritten, row.Err)
		}
	}
}

func (d *delivery) toRetry(patience context.Context, rows []*Outcome) (again []*Outcome) {
	// A row in doubt with no event time is not sent again. Nor are its key's earlier rows, which
	// would land on top of it.
	lastUnsafe := map[string]int{}
	for i, row := range rows {
		if row.Verdict == Unknown && !d.hasEventTime(patience, row.Change) {
			lastUnsafe[orderKey(row.Change.key)] = i
		}
	}
	heldKeys := map[string]bool{}
	for i, row := range rows {
		key := orderKey(row.Change.key)
		if last, ok := lastUnsafe[key]; ok && i <= last {
			continue
		}
		switch row.Verdict {
		case Unavailable:
		case Unknown:
			d.inDoubt[row] = true
		case Applied, Replaced:
			// If it got ahead of an earlier row of its key, it must follow that one again.
			if !heldKeys[key] {
				continue
			}
			d.inDoubt[row] = true
		default:
			continue
		}
		heldKeys[key] = true
		again = append(again, row)
	}
	return again
}

// If the table cannot be read, no row is known to have one.
func (d *delivery) hasEventTime(patience context.Context, change Change) bool {
	if change.op == OpDelete {
		return change.timeMs > 0
	}
	if d.eventTimeField == nil {
		table, _ := d.client.GetTable(patience, d.table)
		d.eventTimeField = &table.EventTimeField
	}
	return *d.eventTimeField != "" && change.hasTimeIn(*d.eventTimeField)
}

// attempt makes one call, and gives each row the verdict of that.
func (d *delivery) attempt(ctx context.Context, rows []*Outcome) {
	ctx, cancel := d.client.withDeadline(ctx)
	defer cancel()
	var server peer.Peer
	reply, err := d.call(ctx, rows, grpc.Peer(&server))
	if err = d.client.translate(ctx, err); err == nil && len(reply.Verdicts) != len(rows) {
		err = malformed("it does not answer each row")
	}
	if d.silence = nil; errors.Is(err, context.DeadlineExceeded) {
		d.silence = err
	}
	if err != nil {
		verdict := verdictOfCall(err, mayHaveRun(err, &server))
		if verdict == Unavailable && !errors.Is(err, ErrUnavailable) {
			err = fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		for _, row := range rows {
			row.Verdict, row.Err = verdict, err
		}
		return
	}
	problems := map[int]string{}
	for _, problem := range reply.Problems {
		problems[int(problem.Row)] = problem.Message
	}
	for i, row := range rows {
		row.Verdict = Verdict(reply.Verdicts[i])
		row.Err = causeOf(row.Verdict, problems[i])
	}
}

func verdictOfCall(err error, isInDoubt bool) Verdict {
	switch status.Code(err) {
	case codes.NotFound, codes.InvalidArgument, codes.FailedPrecondition, codes.Unauthenticated,
		codes.PermissionDenied, codes.Unimplemented:
		return Refused
	case codes.ResourceExhausted:
		if isTooLarge(err) {
			return Refused
		}
		return Unavailable
	}
	switch {
	case isInDoubt:
		return Unknown
	case errors.Is(err, ErrUnavailable) || isInterruption(err):
		return Unavailable
	}
	return Refused
}

func (d *delivery) call(ctx context.Context, rows []*Outcome, watch grpc.CallOption) (*featdpb.WriteResponse, error) {
	first := rows[0].Change
	if first.op == OpDelete {
		request := &featdpb.DeleteRequest{Table: d.table, EventTimeMs: first.timeMs}
		for _, row := range rows {
			request.Keys = append(request.Keys, row.Change.key)
		}
		return d.client.features.Delete(ctx, request, watch)
	}
	request := &featdpb.WriteRequest{Table: d.table}
	if first.op == OpPatch {
		request.Mode = featdpb.WriteRequest_PARTIAL
	}
	for _, row := range rows {
		request.Rows = append(request.Rows, row.Change.row)
	}
	return d.client.features.Write(ctx, request, watch)
}
