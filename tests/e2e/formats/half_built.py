"""A directory whose process died while it built an index."""

import re
import resource
from contextlib import suppress

import grpc

from formats.stock import fill_crowded
from formats.times import EVENT_MS
from harness.client import indexed
from harness.cluster import eventually

# The build logs a note for each of the 256 slots before it comes back to the first.
ROOM_FOR_SOME_SLOTS = 8 << 10

# A progress note in the log (stored_key.h, slot_notes.h), with its value's size.
PROGRESS_NOTE = re.compile(rb"\x0d.{4}(..)\x00\x00p.{4}(.)", re.DOTALL)
ROW_HEADER_BYTES = 28


def die_building(server):
    """A limit on the size of its files stops it at the same point each time, in mid-write."""
    table = server.client.create_sequence({"bulk": "string"}, name="frozen.building")
    fill_crowded(table)
    table.fill((key, {"ts": EVENT_MS, "item": "2"}) for key in range(16))
    [wal] = (server.data / "rocksdb").glob("*.log")
    limit = wal.stat().st_size + ROOM_FOR_SOME_SLOTS
    resource.prlimit(server.process.pid, resource.RLIMIT_CORE, (0, 0))
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    with suppress(grpc.RpcError):
        table.alter(indexes=indexed("item"))
    eventually(lambda: wal.stat().st_size == limit, "the build")
    server.process.kill()
    server.process.wait()
    server.process = None

    sizes = {bucket: size[0] for bucket, size in PROGRESS_NOTE.findall(wal.read_bytes())}
    assert sizes.pop(b"\0\0") > ROW_HEADER_BYTES, "the first slot is to be half built"
    assert set(sizes.values()) == {ROW_HEADER_BYTES}, "some are to be whole"
    assert len(sizes) < 200, "and some not begun"
