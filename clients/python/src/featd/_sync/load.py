"""One hidden version of a BATCH table, from its beginning to its end."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from grpc import StatusCode

from featd._client import Client
from featd._errors import BadValueError, FeatdError, UnavailableError
from featd._plans import Attempts, Plan, call
from featd._tables import Version, decode_version
from featd._verdicts import SUCCESSES, Verdict
from featd.v1 import featd_pb2 as pb

_CALLS_IN_FLIGHT = 3
_ABORT_TIMEOUT = 5.0
_CUT = (
    StatusCode.INTERNAL,
    StatusCode.UNKNOWN,
)  # gRPC's codes for a call that ended in the middle.


class Load:
    """Sends rows from threads, while the caller's thread encodes the next."""

    def __init__(
        self,
        client: Client,
        table: str,
        *,
        idle_timeout_ms: int,
        retry_for: float,
        keep_order: bool,
        on_sent: Callable[[int], object],
    ) -> None:
        self._client = client
        self._retry_for = retry_for
        self._on_sent = on_sent
        self._is_aborted = False
        self._in_flight: deque[Future[int]] = deque()
        self._senders = ThreadPoolExecutor(1 if keep_order else _CALLS_IN_FLIGHT, "featd sync")
        request = pb.BeginLoadRequest(table=table, idle_timeout_ms=idle_timeout_ms)
        deadline = client._deadline(retry_for)
        begun = client._run(call(client, "BeginLoad", request, deadline, repeatable=False))
        self._table, self._id, self._number = table, begun.load_id, begun.version
        self.rows_sent = 0

    def send(self, request: pb.LoadRowsRequest) -> None:
        request.load_id = self._id
        self._wait_for(_CALLS_IN_FLIGHT - 1)
        self._in_flight.append(self._senders.submit(self._client._run, self._deliver(request)))

    def _wait_for(self, in_flight: int) -> None:
        while len(self._in_flight) > in_flight or (self._in_flight and self._in_flight[0].done()):
            row_count = self._in_flight.popleft().result()
            self.rows_sent += row_count
            self._on_sent(row_count)

    def _deliver(self, request: pb.LoadRowsRequest) -> Plan[int]:
        """Sends the whole request again if need be, which keeps its order."""
        yield from self._repeat("LoadRows", request, partial(_check, request))
        return len(request.keys)

    def _repeat(
        self, method: str, request: object, check: Callable[[Any], None] = lambda _: None
    ) -> Plan[Any]:
        """Rides out an outage, for a call that does no harm if it arrives twice."""
        attempts = Attempts(self._client, self._client._deadline(self._retry_for))
        while not self._is_aborted:
            try:
                reply = yield attempts.call(method, request)
                check(reply)
                return reply
            except FeatdError as error:
                if not isinstance(error, UnavailableError) and error.code not in _CUT:
                    raise
                if not (yield from attempts.wait()):
                    raise UnavailableError(str(error), error.code) from None
        return None

    def finish(self) -> int:
        """Waits for the rows, and gives the number of distinct keys that the server has."""
        self._wait_for(0)
        self._senders.shutdown()
        status = self._client.table_status(self._table, timeout=self._retry_for)
        for version in status.versions:
            if version.number == self._number:
                return version.row_count
        raise FeatdError(f"the load of version {self._number} of {self._table} was aborted")

    def publish(self, force: bool) -> Version:
        request = pb.PublishLoadRequest(table=self._table, load_id=self._id, force=force)
        try:
            return decode_version(self._client._run(self._repeat("PublishLoad", request)))
        except (UnavailableError, KeyboardInterrupt) as error:
            error.add_note(f"Version {self._number} was whole, and may have been published.")
            raise

    def abort(self) -> None:
        """If the server cannot be told, it aborts the load by itself once that has been idle."""
        self._is_aborted = True
        self._senders.shutdown(wait=False, cancel_futures=True)
        request = pb.AbortLoadRequest(table=self._table, load_id=self._id)
        deadline = self._client._deadline(min(self._retry_for, _ABORT_TIMEOUT))
        with suppress(FeatdError):
            self._client._run(call(self._client, "AbortLoad", request, deadline))


def _check(request: pb.LoadRowsRequest, reply: pb.WriteResponse) -> None:
    outage = None
    problems = {problem.row: problem.message for problem in reply.problems}
    if set(reply.verdicts[:]) <= {verdict.value for verdict in SUCCESSES}:
        return
    for row, verdict in enumerate(map(Verdict, reply.verdicts)):
        message = f"key {request.keys[row]!r}: {verdict.name}: {problems.get(row, '')}"
        if verdict in (Verdict.UNAVAILABLE, Verdict.UNKNOWN):
            outage = outage or UnavailableError(message)
        elif verdict not in SUCCESSES:
            raise BadValueError(message)
    if outage:
        raise outage
