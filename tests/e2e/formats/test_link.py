"""A real node's side of the link, in bytes. tests/unit/node/wire_test.c has the frames' insides."""

import struct
from queue import SimpleQueue

from harness.client import DEADLINE_S, now_ms, refused
from harness.wire import field, varint

VERSION = 1
HELLO, CALL, REPLY = 1, 2, 3


def frame(kind, body):
    return struct.pack("<IB", len(body), kind) + body


def hello(node, version):
    facts = dict(line.split() for line in (node.data / "identity").read_text().splitlines())
    numbers = [version, int(facts["cluster"], 16), int(facts["node"], 16)]
    return frame(HELLO, b"".join(map(varint, numbers)))


def exchange(node, frames, size):
    """Sends one chunk, and reads `size` bytes. Hanging up sooner would cut the answer short."""
    link = node.client.channel.stream_stream("/featd.internal.Node/Link")
    outgoing = SimpleQueue()
    outgoing.put(field(1, frames))
    chunks = link(iter(outgoing.get, None), timeout=DEADLINE_S)
    received = b""
    try:
        while len(received) < size:
            received += next(chunks)[5:]  # After a tag and a padded size.
    finally:
        outgoing.put(None)
    return received


def test_a_node_speaks_its_own_version_and_refuses_others(make_cluster):
    [node] = make_cluster(nodes=1, service_flags={"replicas": 1}).start().nodes
    # Call 42 asks the history for nothing, so its reply is that number and four zeros.
    call = frame(CALL, bytes([42, 0, 0, 6]) + varint(now_ms()) + varint(60_000) + bytes(3))
    greeting = hello(node, VERSION)
    expected = greeting + frame(REPLY, bytes([42, 0, 0, 0, 0]))
    assert exchange(node, greeting + call, len(expected)) == expected
    for other in (VERSION - 1, VERSION + 1):
        with refused("FAILED_PRECONDITION", f"speaks version {VERSION} of the link, not {other}"):
            exchange(node, hello(node, other), 1)
