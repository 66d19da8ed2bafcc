"""A background writer's state and decisions. Its owner supplies the locking and the waiting."""

import inspect
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from grpc import StatusCode

from featd._errors import BadValueError, FeatdError
from featd._plans import Plan
from featd._session import Session
from featd._values import Key
from featd._verdicts import SUCCESSES, Rejection, Verdict, WriteError
from featd._writes import Change, Operation, deliver, into_calls

MAX_FAILURES = 1000


class WriterOptions(TypedDict, total=False):
    batch_rows: int
    batch_bytes: int
    linger: float
    max_rows: int
    max_bytes: int
    retry_for: float
    on_failure: Callable[[Rejection], object] | None
    on_stale: Callable[[Rejection], object] | None


@dataclass
class Backlog:
    session: Session
    table: str
    batch_rows: int = 1000
    batch_bytes: int = 1 << 20
    linger: float = 0.02
    max_rows: int = 20_000
    max_bytes: int = 32 << 20
    retry_for: float = 60.0
    on_failure: Callable[[Rejection], object] | None = None
    on_stale: Callable[[Rejection], object] | None = None

    def __post_init__(self) -> None:
        if min(self.batch_rows, self.batch_bytes, self.max_rows, self.max_bytes) < 1:
            raise BadValueError("batch_rows, batch_bytes, max_rows and max_bytes must be positive")
        if not (0 <= self.linger <= 3600 and 0 <= self.retry_for <= 86_400):
            raise BadValueError("linger must be from 0 to 3600 seconds, and retry_for to 86400")
        if any(map(inspect.iscoroutinefunction, (self.on_failure, self.on_stale))):
            raise BadValueError("on_failure and on_stale are not awaited, so they cannot be async")
        self.counts: Counter[Verdict] = Counter()
        self.is_closed = False
        self._waiting: deque[tuple[float, Change]] = deque()
        self._bytes = 0  # Of the rows that wait and those being sent.
        self._accepted = self._settled = self._urgent = 0  # Counts of rows since the start.
        self._failures: list[Rejection] = []
        self._failure_count = 0
        self._callback_error: BaseException | None = None
        self._silence: FeatdError | None = None  # Of the last call, if it had no answer in time.

    # ---- The caller's side

    @staticmethod
    def prepare(operation: Operation, key: Key, fields: Mapping[str, Any] | None) -> Change:
        change = Change(operation, key, fields)
        if change.verdict is Verdict.INVALID:
            raise BadValueError(change.message)
        return change

    def can_answer(self) -> bool:
        """Whether `add` may be called now."""
        return self.is_closed or not self._is_full()

    def add(self, change: Change) -> bool:
        """Returns whether the sender has to be woken."""
        if self.is_closed:
            raise FeatdError("the writer is closed")
        if self.on_failure is None and len(self._failures) >= MAX_FAILURES:
            self.report()  # Rather than forget some, or grow for ever.
        self._waiting.append((time.monotonic(), change))
        self._accepted += 1
        self._bytes += change.size
        return len(self._waiting) == 1 or self._has_batch()

    def hurry(self) -> Callable[[], bool]:
        """Makes all rows so far due. The result tells when they have been settled."""
        target = self._urgent = self._accepted
        return lambda: self._settled >= target

    def is_drained(self) -> bool:
        return self.is_closed and self._settled == self._accepted

    def report(self) -> None:
        """Raises what has gone wrong since the last report."""
        failures, count, error = self._failures, self._failure_count, self._callback_error
        self._failures, self._failure_count, self._callback_error = [], 0, None
        if failures:
            raise WriteError(self.table, failures, count) from error or failures[0].cause
        if error:
            raise error

    # ---- The sender's side

    def _is_full(self) -> bool:
        return self._accepted - self._settled >= self.max_rows or self._bytes >= self.max_bytes

    def _has_batch(self) -> bool:
        is_large = len(self._waiting) >= self.batch_rows or self._bytes >= self.batch_bytes
        return is_large or self._is_full()

    def is_finished(self) -> bool:
        return self.is_closed and not self._waiting

    def seconds_until_due(self) -> float | None:
        """None if nothing waits."""
        if not self._waiting:
            return None
        if self._urgent > self._settled or self._has_batch():
            return 0
        return max(self._waiting[0][0] + self.linger - time.monotonic(), 0)

    def take(self) -> tuple[list[Change], Plan[None]]:
        """The next batch, and the plan that sends it."""
        batch: list[Change] = []
        size = 0
        while self._waiting and len(batch) < self.batch_rows and size < self.batch_bytes:
            accepted_at, change = self._waiting.popleft()
            batch.append(change)
            size += change.size
        # From when the rows came, or in an outage each batch in the queue would add its own wait.
        due_at = min(accepted_at + self.linger, time.monotonic())
        return batch, self._send(batch, due_at + self.retry_for)

    def _send(self, batch: list[Change], deadline: float) -> Plan[None]:
        try:
            for part in into_calls(batch):
                yield from self._deliver(part, deadline)
        except Exception as error:  # The sender must outlive it, or its callers wait for ever.
            for change in batch:
                if change.verdict is Verdict.UNAVAILABLE:
                    change.judge(Verdict.UNKNOWN, repr(error))

    def _deliver(self, part: list[Change], deadline: float) -> Plan[None]:
        # Or a server that has gone silent would hold `close` up for a timeout for each call.
        if self._silence and self.is_closed and time.monotonic() >= deadline:
            for change in part:
                change.judge(
                    Verdict.UNAVAILABLE, f"it was not sent: {self._silence}", self._silence
                )
            return
        error = yield from deliver(self.session, self.table, part, deadline, self.session._timeout)
        self._silence = error if error and error.code is StatusCode.DEADLINE_EXCEEDED else None

    def call_back(self, batch: list[Change]) -> BaseException | None:
        """It touches no state, so that the caller's code can run outside any lock."""
        first_error = None
        for change in batch:
            if change.verdict in (Verdict.APPLIED, Verdict.REPLACED):
                continue
            callback = self.on_stale if change.verdict is Verdict.STALE else self.on_failure
            try:
                if callback:
                    callback(change.rejection())
            except BaseException as error:  # Even sys.exit must not end the sender.
                first_error = first_error or error
        return first_error

    def settle(self, batch: list[Change], callback_error: BaseException | None) -> None:
        self._callback_error = self._callback_error or callback_error
        self._settled += len(batch)
        for change in batch:
            self._bytes -= change.size
            self.counts[change.verdict] += 1
            if change.verdict not in SUCCESSES:
                self._failure_count += 1
                if self.on_failure is None or len(self._failures) < MAX_FAILURES:
                    self._failures.append(change.rejection())
