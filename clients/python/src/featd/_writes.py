"""Sending writes and deletes: in which calls, and which of them again."""

import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from featd._errors import BadValueError, FeatdError, UnavailableError, had_no_effect
from featd._plans import MAX_KEYS, MAX_REQUEST_BYTES, Attempts, Plan, call
from featd._session import Session
from featd._values import Key, Time, bound_ms, encode_row, listed, plain_spelling
from featd._verdicts import SUCCESSES, Rejection, Verdict, WriteError
from featd.v1 import featd_pb2 as pb


class Operation(NamedTuple):
    """What the rows of one call have in common."""

    is_partial: bool = False
    is_delete: bool = False
    delete_time_ms: int = 0


def deletion(event_time: Time | None) -> Operation:
    return Operation(is_delete=True, delete_time_ms=bound_ms(event_time, "event_time"))


class Change:
    """A row to write or a key to delete, with its latest verdict."""

    __slots__ = ("cause", "fields", "key", "message", "operation", "row", "size", "verdict")

    def __init__(self, operation: Operation, key: Key, fields: Mapping[str, Any] | None) -> None:
        if not operation.is_delete and not hasattr(fields, "items"):
            raise TypeError(f"the fields of key {key!r} must be a mapping of names to values")
        self.operation = operation
        self.key = key
        self.fields = None if fields is None else dict(fields)
        self.judge(Verdict.UNAVAILABLE, "it was not sent")
        try:
            self.row = encode_row(key, self.fields or {})
        except BadValueError as error:
            self.row = pb.Row()
            self.judge(Verdict.INVALID, str(error))
        self.size = self.row.ByteSize()

    def judge(self, verdict: Verdict, message: str, cause: FeatdError | None = None) -> None:
        self.verdict, self.message, self.cause = verdict, message, cause

    def rejection(self) -> Rejection:
        return Rejection(self.key, self.fields, self.verdict, self.message, self.cause)

    def is_timed(self, time_field: str) -> bool:
        if self.operation.is_delete:
            return self.operation.delete_time_ms > 0
        value = self.row.fields.get(time_field)
        return value is not None and (value.int_value > 0 or value.double_value > 0)


class _Batch:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.size = 0

    def has_room(self, change: Change) -> bool:
        return len(self.changes) < MAX_KEYS and self.size + change.size <= MAX_REQUEST_BYTES


def into_calls(changes: Iterable[Change]) -> list[list[Change]]:
    """A change joins the last call of its kind, unless it would overtake another of its key."""
    batches: list[_Batch] = []
    last_of_operation: dict[Operation, int] = {}
    last_of_key: dict[str, int] = {}
    for change in changes:
        key = _identity(change)
        position = last_of_operation.get(change.operation, -1)
        if position < last_of_key.get(key, 0) or not batches[position].has_room(change):
            position = last_of_operation[change.operation] = len(batches)
            batches.append(_Batch())
        last_of_key[key] = position
        batches[position].changes.append(change)
        batches[position].size += change.size
    return [batch.changes for batch in batches]


def _identity(change: Change) -> str:
    """To take two string keys for one errs on the careful side."""
    return plain_spelling(change.row.key)


def _request(table: str, changes: list[Change]) -> tuple[str, object]:
    operation = changes[0].operation
    if operation.is_delete:
        keys = [change.row.key for change in changes]
        return "Delete", pb.DeleteRequest(
            table=table, keys=keys, event_time_ms=operation.delete_time_ms
        )
    mode = pb.WriteRequest.PARTIAL if operation.is_partial else pb.WriteRequest.FULL_ROW
    return "Write", pb.WriteRequest(table=table, mode=mode, rows=[each.row for each in changes])


def _attempt(
    attempts: Attempts, table: str, changes: list[Change], timeout: float | None
) -> Plan[FeatdError | None]:
    """Makes one call, and gives each change its verdict. Returns the call's error."""
    try:
        reply = yield attempts.call(*_request(table, changes), timeout)
    except FeatdError as error:
        verdict = Verdict.UNKNOWN
        if had_no_effect(error):
            verdict = (
                Verdict.UNAVAILABLE if isinstance(error, UnavailableError) else Verdict.INVALID
            )
        for change in changes:
            change.judge(verdict, str(error), error)
        return error
    problems = {problem.row: problem.message for problem in reply.problems}
    for position, (change, number) in enumerate(zip(changes, reply.verdicts, strict=True)):
        change.judge(Verdict(number), problems.get(position, ""))
    return None


def _time_field(session: Session, table: str, deadline: float) -> Plan[str]:
    """Never remembered, since the table may be made anew at any time."""
    try:
        reply: pb.Table = yield from call(
            session, "GetTable", pb.GetTableRequest(name=table), deadline
        )
    except FeatdError:
        return ""
    return reply.event_time_field


def _safe_to_repeat(changes: list[Change], time_field: str) -> list[Change]:
    again = []
    overtaken = set()  # Keys with a later change that has landed, or may have, and is not repeated.
    for change in reversed(changes):
        is_safe = change.verdict is Verdict.UNAVAILABLE or (
            change.verdict is Verdict.UNKNOWN and change.is_timed(time_field)
        )
        if is_safe and _identity(change) not in overtaken:
            again.append(change)
        elif change.verdict in (Verdict.APPLIED, Verdict.REPLACED, Verdict.UNKNOWN):
            overtaken.add(_identity(change))
    return again[::-1]


def deliver(
    session: Session, table: str, changes: list[Change], deadline: float, timeout: float | None
) -> Plan[FeatdError | None]:
    """Gives one call's changes their last verdicts. The next call must not overtake its retries.

    Retries end at the deadline. With a `timeout`, each attempt has that long even so. Returns the
    error of the last.
    """
    attempts = Attempts(session, deadline)
    in_doubt: set[Change] = set()
    error = None
    while changes:
        error = yield from _attempt(attempts, table, changes, timeout)
        unknown = [change for change in changes if change.verdict is Verdict.UNKNOWN]
        in_doubt.update(unknown)
        time_field = (yield from _time_field(session, table, deadline)) if unknown else ""
        changes = _safe_to_repeat(changes, time_field)
        if changes and not (yield from attempts.wait()):
            break
    for change in in_doubt:
        if change.verdict not in SUCCESSES:  # A later refusal does not undo an earlier attempt.
            change.verdict = Verdict.UNKNOWN
    return error


def _deliver_or_raise(
    session: Session, table: str, changes: list[Change], timeout: float | None
) -> Plan[list[Verdict]]:
    deadline = session._deadline(timeout)
    for part in into_calls(each for each in changes if each.verdict is not Verdict.INVALID):
        if time.monotonic() < deadline:
            yield from deliver(session, table, part, deadline, None)
    verdicts = [change.verdict for change in changes]
    causes = {change.cause for change in changes}
    if len(causes) == 1 and (cause := causes.pop()) and Verdict.UNKNOWN not in verdicts:
        raise cause  # Nothing was written, and for one reason.
    if failures := [each.rejection() for each in changes if each.verdict not in SUCCESSES]:
        raise WriteError(table, failures, len(failures), verdicts) from failures[0].cause
    return verdicts


def write(
    session: Session,
    table: str,
    rows: Mapping[Any, Mapping[str, Any]] | Iterable[tuple[Key, Mapping[str, Any]]],
    *,
    partial: bool = False,
    timeout: float | None = None,
) -> Plan[list[Verdict]]:
    """Writes rows or events: {key: fields}, or (key, fields) pairs, in which a key may repeat.

    Fields left out become null, or with `partial` keep their value. If any row fails, the rest are
    still written, and then WriteError is raised.
    """
    if hasattr(rows, "columns"):
        raise TypeError("rows must be {key: fields}, as a DataFrame's to_dict('index') gives")
    operation = Operation(is_partial=partial)
    pairs = rows.items() if isinstance(rows, Mapping) else rows
    changes = [Change(operation, key, fields) for key, fields in pairs]
    return _deliver_or_raise(session, table, changes, timeout)


def delete(
    session: Session,
    table: str,
    keys: Iterable[Key],
    *,
    event_time: Time | None = None,
    timeout: float | None = None,
) -> Plan[list[Verdict]]:
    """Deletes rows, or all of a key's events, up to `event_time`. It fails as `write` does."""
    operation = deletion(event_time)
    changes = [Change(operation, key, None) for key in listed(keys, "keys")]
    return _deliver_or_raise(session, table, changes, timeout)
