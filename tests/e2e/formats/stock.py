"""Tables that hold every kind of stored record. They are written in two parts."""

import itertools

from api.test_types import SAMPLES, SCALARS
from formats.times import EVENT_MS
from harness.client import DAY, Table, indexed, now_ms, sleep_past
from harness.values import to_row

# Nothing may be trimmed, and no checkpoint may come by itself.
KEEP_THE_LOG = {"log_retention": "87000h"}
YEAR = 365 * DAY

# An index stores a value of over 40 bytes as its hash.
INDEXED_VALUES = {name: SCALARS[name] for name in ("bool", "int32", "int64", "timestamp")} | {
    "string": ["", "naïve 価格", "nul\0inside", *("s" * size for size in (40, 41, 255, 300))]
}

# Its events differ only in where their nulls and their empty strings are, or in one value.
IDENTIFYING_FIELDS = {"n": "int64", "flag": "bool", "price": "double"}
IDENTITIES = [
    {"type": "view", "item": "a", "n": -1, "flag": True, "price": 0.5},
    {"type": "view", "item": "a", "n": -1, "flag": False, "price": 0.5},
    {"type": "view", "n": 2**40},
    {"type": "view", "item": "", "n": 0},
    {"type": "", "item": "a"},
    {"item": "a"},
    {"item": "i" * 300, "price": -0.0},
    {},
]

# Two of these fill a page, or a step of an index's build, so those end within a slot.
BULK = "b" * 600_000


def key_in_first_slot(table):
    return next(f"k{n}" for n in itertools.count() if table.explain(f"k{n}")[1].slot == 0)


def fill_crowded(table):
    """For a SEQUENCE table with "bulk"."""
    key = key_in_first_slot(table)
    table.fill((key, {"ts": EVENT_MS + n, "item": str(n), "bulk": BULK}) for n in range(3))


def create_altered(client):
    client.create({"n": "int64"}, name="frozen.altered").put("dropped with its table", n=1)
    Table(client, "frozen.altered").drop()
    altered = client.create({"dropped": "int64", "kept": "int64"}, name="frozen.altered", ttl_ms=1)
    altered.put("expired", kept=0)
    sleep_past(now_ms() + 1)
    altered.alter(ttl_ms=YEAR)
    altered.put("old", dropped=1, kept=2)
    fields = {"kept": "int64", "added": "string"}
    altered.alter(fields, indexes=indexed("kept"), allow_data_loss=True)
    altered.await_indexes()


def create_capped(client):
    """It has no event type. What the lower cap hid is still stored, and must stay hidden."""
    capped = client.create_timed(
        name="frozen.capped", kind="SEQUENCE", sequence={"unique_by": ["ts", "n"]}
    )
    capped.fill(("k", {"ts": EVENT_MS + n // 2, "n": n}) for n in range(6))
    capped.alter(max_events=3, allow_data_loss=True)
    capped.alter(max_events=5)


def create_batch_tables(client):
    scores = client.create({"n": "int64"}, name="frozen.scores", kind="BATCH", indexes=indexed("n"))
    scores.call("AbortLoad", version=scores.stage([(0, {"n": 0})]))  # So a version is not its turn.
    loading = client.create(
        {"n": "int64"}, name="frozen.loading", kind="BATCH", indexes=indexed("n")
    )
    loading.call("BeginLoad", idle_timeout_ms=DAY)


def create_tables(client):
    client.create({f"v {name}": name for name in SAMPLES}, key="int64", name="frozen.types")
    client.create(
        {name: name for name in INDEXED_VALUES},
        name="frozen.indexed",
        indexes=indexed(*INDEXED_VALUES),
    )
    client.create_timed(name="frozen.rows", ttl_ms=YEAR, indexes=indexed("n"))
    client.create_sequence(
        {"n": "int64"}, name="frozen.events", max_events=3, ttl_ms=YEAR, indexes=indexed("n")
    )
    client.create_sequence(
        IDENTIFYING_FIELDS,
        unique_by=["price", "type", "item", "n", "flag"],
        name="frozen.identities",
        indexes=indexed("item"),
    )
    fill_crowded(client.create_sequence({"bulk": "string"}, name="frozen.crowded"))
    create_altered(client)
    create_capped(client)
    create_batch_tables(client)


def add_to_open_load(table, rows):
    [load] = table.status().versions
    assert load.state == load.LOADING
    response = table.call("LoadRows", load_id=load.load_id, rows=[to_row(*row) for row in rows])
    assert not response.problems
    return load


def write_values(client, part):
    Table(client, "frozen.types").fill(
        (
            (10 * part + n) * (-1) ** n,
            {f"v {name}": values[n % len(values)] for name, values in SAMPLES.items()},
        )
        for n in range(8)
    )
    Table(client, "frozen.indexed").fill(
        (f"{part}-{name}-{n}", {name: value})
        for name, values in INDEXED_VALUES.items()
        for n, value in enumerate(values)
    )


def write_rows(client, part):
    rows = Table(client, "frozen.rows")
    rows.fill((f"{part}-{n}", {"ts": EVENT_MS + n, "n": n % 2}) for n in range(4))
    rows.put(str(part) * 1024, ts=EVENT_MS, n=1)
    rows.patch(f"{part}-0", n=1)
    rows.delete(f"{part}-deleted", EVENT_MS)
    Table(client, "frozen.altered").put(f"{part}-new", kept=2, added="a")
    Table(client, "frozen.scores").publish((key, {"n": part}) for key in range(3))
    add_to_open_load(Table(client, "frozen.loading"), ((f"{part}-{n}", {"n": n}) for n in range(3)))


def write_events(client, part):
    events = Table(client, "frozen.events")
    events.fill(
        (f"{part}-{key}", {"ts": EVENT_MS + n, "type": kind, "item": f"{kind}{n}", "n": n % 2})
        for key in ("whole", "cut")
        for kind in ("view", "buy")
        for n in range(5)
    )
    events.delete(f"{part}-cut", EVENT_MS + 3)
    Table(client, "frozen.identities").fill(
        (part, event | {"ts": EVENT_MS + n // 2}) for n, event in enumerate(IDENTITIES)
    )
    crowded = Table(client, "frozen.crowded")
    keys = [key_in_first_slot(crowded), *(f"{part}-{n}" for n in range(16))]
    crowded.fill((key, {"ts": EVENT_MS - part, "item": f"small {part}"}) for key in keys)


def landmarks(part):
    """The keys of the first and the last row of a part, to look for in files."""
    return [f"part {part} begins here", f"part {part} ends here"]


def write_part(client, part):
    """Each part has keys of its own."""
    rows = Table(client, "frozen.rows")
    first, last = landmarks(part)
    assert rows.put(first, n=0) == "APPLIED"
    write_values(client, part)
    write_rows(client, part)
    write_events(client, part)
    assert rows.put(last, n=0) == "APPLIED"


def parts_in(paths):
    files = [path.read_bytes() for path in paths]
    return {
        part: sum(any(key.encode() in file for file in files) for key in landmarks(part))
        for part in (1, 2)
    }


def check_where_parts_lie(directories):
    """The first is only in RocksDB's tables, and the second only in its write-ahead logs."""
    tables = [path for directory in directories for path in directory.glob("rocksdb/*.sst")]
    logs = [path for directory in directories for path in directory.glob("rocksdb/*.log")]
    assert parts_in(tables) == {1: 2, 2: 0}
    assert parts_in(logs) == {1: 0, 2: 2}
