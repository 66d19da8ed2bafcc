"""The questions that go into an archive."""

from formats.questions import watch
from formats.stock import IDENTITIES, INDEXED_VALUES
from formats.times import EVENT_MS
from harness.client import Table


def plain_questions():
    """What a scan does not show: index entries, and the heads of sequences."""
    lookups = [
        *(("frozen.indexed", name, v) for name, values in INDEXED_VALUES.items() for v in values),
        *(("frozen.identities", "item", item) for item in ("", "a", "i" * 300)),
        ("frozen.rows", "n", 1),
        ("frozen.altered", "kept", 2),
        ("frozen.events", "n", 0),
    ]
    sequences = [
        ("frozen.events", {"keys": ["1-whole", "1-cut", "2-whole", "2-cut"]}),
        ("frozen.identities", {"keys": ["1", "2"]}),
        ("frozen.identities", {"keys": ["1", "2"], "event_types": ["view"]}),
        ("frozen.capped", {"keys": ["k"]}),
    ]
    return [
        *(("QueryIndex", name, {"field": field, "value": v}) for name, field, v in lookups),
        *(("QuerySequence", name, request) for name, request in sequences),
    ]


def sequence_tokens(client):
    table = Table(client, "frozen.identities")
    for request in [
        {"keys": ["1"]},
        {"keys": ["1"], "ascending": True},
        {"keys": ["1"], "order_by": "item"},
        {"keys": ["1"], "order_by": "n", "ascending": True},
        {"keys": ["1", "2"], "order_by": "price", "merge_keys": True},
    ]:
        pages = table.pages(limit=2, **request)
        assert len(pages) == len(IDENTITIES) // 2
        for page in pages[:-1]:
            yield "QuerySequence", table.name, request | {"page_tokens": [page.next_page_token]}


def index_tokens(client):
    for name, request in [
        ("frozen.rows", {"field": "n", "value": 1}),
        ("frozen.identities", {"field": "item", "value": "a", "fields": ["type", "flag"]}),
        ("frozen.events", {"field": "n", "value": 0, "distinct_keys": True}),
        ("frozen.scores", {"field": "n", "value": 1}),
    ]:
        first = next(Table(client, name).index_pages(limit=1, **request))
        assert first.next_page_token
        yield "QueryIndex", name, request | {"page_token": first.next_page_token}


def scan_tokens(client):
    for name, request in [
        ("frozen.crowded", {"part_count": 8}),
        ("frozen.rows", {"part": 1, "part_count": 2, "active_since_ms": EVENT_MS + 1}),
        ("frozen.scores", {"with_details": True}),
    ]:
        first, *_ = (page for page in Table(client, name).call("Scan", **request) if page.rows)
        yield "Scan", name, request | {"resume_token": first.resume_token}


def snapshot_cursors(client, clock):
    """From within a slot, between slots, and after the last; and from the snapshot's end."""
    for name, request in [
        ("frozen.crowded", {"part_count": 8}),
        ("frozen.crowded", {"part_count": 256}),
        ("frozen.scores", {}),
    ]:
        responses = watch(Table(client, name), clock, snapshot=True, **request)
        telling = [response for response in responses if response.changes or response.snapshot_ends]
        assert len(telling) >= 3
        for response in [*telling[:2], telling[-1]]:
            yield "Watch", name, request | {"cursor": response.cursor}


def live_cursors(client, clock):
    return [
        ("Watch", name, {"cursor": watch(Table(client, name), clock)[-1].cursor})
        for name in ("frozen.rows", "frozen.events")
    ]


def token_questions(client, clock):
    """Each goes on from a token that is taken now."""
    return [
        *sequence_tokens(client),
        *index_tokens(client),
        *scan_tokens(client),
        *snapshot_cursors(client, clock),
        *live_cursors(client, clock),
    ]
