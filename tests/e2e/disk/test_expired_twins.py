"""An expired event can lie beside the live one that has its identity.

The second's write removes nothing if a compaction has already dropped the first. A replica that
has not compacted then holds both, and so does a node that replays its log.
"""

import time

from harness.client import HOUR, MINUTE, indexed
from harness.clock import Clock

FIELDS = {"ts": "timestamp", "type": "string", "item": "string"}


def test_an_added_index_finds_the_live_one(make_server, tmp_path):
    clock = Clock(tmp_path)
    server = make_server(env=clock.env).start()
    table = server.client.create_sequence({"spare": "bool"}, ttl_ms=HOUR)
    time.sleep(2)  # Past the first checkpoint, so that all that follows is replayed.
    event = {"type": "click", "item": "hat"}
    assert table.put("k", ts=clock.now_ms() - HOUR + MINUTE, **event) == "APPLIED"
    clock.set_offset(MINUTE)
    table.alter(FIELDS, allow_data_loss=True)
    time.sleep(3)  # A dropped field brings on a compaction. Asking for one would also checkpoint.
    live = event | {"ts": clock.now_ms()}
    assert table.put("k", **live) == "APPLIED"
    server.crash()

    table.alter(indexes=indexed("item"))
    table.await_indexes()
    assert table.find("item", "hat", fields=list(FIELDS)) == [("k", live)]
