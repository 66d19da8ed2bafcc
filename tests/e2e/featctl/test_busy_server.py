"""The long commands outlast a server that sheds its load, and calls that are cut in the middle."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

import grpc
import pytest

from harness.client import CHANNEL_OPTIONS, DEADLINE_S
from harness.programs import program, run

KEYS = list(range(300))
ROWS = "key,n\n" + "".join(f"{key},{key}\n" for key in KEYS)


class Shedder(grpc.GenericRpcHandler):
    """Of each three calls of a method it refuses one, cuts one short and passes one on."""

    def __init__(self, channel):
        self.channel, self.calls = channel, Counter()

    def service(self, details):
        def handle(request, context):
            turn = self.calls[details.method] % 3
            self.calls[details.method] += 1
            is_stream = details.method.endswith(("/Scan", "/Watch"))
            if turn == 2 or (turn == 1 and is_stream):
                replies = self.channel.unary_stream(details.method)(request, timeout=DEADLINE_S)
                context.add_callback(replies.cancel)
                yield from islice(replies, 2 if turn == 1 else None)
            if turn < 2:
                ending = ["retry later", "try again later"][turn]
                context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"it is busy; {ending}")

        return grpc.unary_stream_rpc_method_handler(handle)


class Cutter(grpc.GenericRpcHandler):
    """Passes every call on, but cuts a method's first before its reply is whole."""

    def __init__(self, channel, code):
        self.channel, self.code, self.calls = channel, code, Counter()

    def service(self, details):
        def handle(request, context):
            method = details.method.rpartition("/")[2]
            self.calls[method] += 1
            replies = self.channel.unary_stream(details.method)(request, timeout=DEADLINE_S)
            context.add_callback(replies.cancel)
            if self.calls[method] == 1 and method != "GetTable":
                first = next(replies)
                if method == "Scan":
                    yield first
                context.abort(self.code, "the stream was reset")
            try:
                yield from replies
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())

        return grpc.unary_stream_rpc_method_handler(handle)


@contextmanager
def relayed(address, handler, *arguments):
    """Yields a function that runs featctl through a handler of this class, and gives the result."""
    with grpc.insecure_channel(address, CHANNEL_OPTIONS) as channel, ThreadPoolExecutor(4) as pool:
        relay = grpc.server(pool, [handler(channel, *arguments)])
        command = (
            program("featctl"),
            "--addr",
            f"127.0.0.1:{relay.add_insecure_port('127.0.0.1:0')}",
        )
        relay.start()
        try:
            yield lambda *words, **options: run(*command, *words, **options)
        finally:
            relay.stop(0).wait()


def numbers(done):
    return sorted(int(json.loads(line)["key"]) for line in done.stdout.splitlines())


def test_a_table_is_loaded_read_backed_up_and_restored_whole(make_server, tmp_path):
    first, second = make_server().start(), make_server().start()
    name = first.client.create({"n": "int64"}, kind="BATCH").name
    with relayed(first.address, Shedder) as featctl:
        assert "is live, with 300 rows" in featctl("load", name, "-", input=ROWS).stdout
        assert numbers(featctl("scan", name)) == KEYS
        assert (
            numbers(featctl("watch", name, "--snapshot", "--until-now", "--changes-only")) == KEYS
        )
        featctl("backup", tmp_path / "backup")
    with relayed(second.address, Shedder) as featctl:
        featctl("restore", tmp_path / "backup")
        assert numbers(featctl("scan", name)) == KEYS


@pytest.mark.parametrize("code", [grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN])
def test_a_call_that_was_cut_is_repeated_only_where_that_is_safe(make_server, tmp_path, code):
    first, second = make_server().start(), make_server().start()
    stream = first.client.create({"n": "int64"}).name
    batch = first.client.create({"n": "int64"}, kind="BATCH").name
    with relayed(first.address, Cutter, code) as featctl:
        featctl("load", stream, "-", input=ROWS)
        assert numbers(featctl("scan", stream)) == KEYS
        # A second BeginLoad would leave a load open, and a second Delete might undo a later write.
        assert featctl("load", batch, "-", input=ROWS, check=False).returncode == 3
        assert featctl("delete", stream, "absent", check=False).returncode == 3
        assert "is live, with 300 rows" in featctl("load", batch, "-", input=ROWS).stdout
        featctl("backup", tmp_path / "backup")
    with relayed(second.address, Cutter, code) as featctl:
        featctl("restore", tmp_path / "backup")
        assert [numbers(featctl("scan", name)) for name in (stream, batch)] == [KEYS, KEYS]
