"""Each worker changes a table of its own, one call at a time, and checks it after a crash."""

import itertools
from collections import Counter

import grpc
from ledger import Ledger

from harness.client import Table, define, indexed, unique_name, verdicts
from harness.values import from_row

KEYS = [f"k{n}" for n in range(150)]
TAGS = ["red", "green"]
MAX_EVENTS = 5


class Worker:
    """A subclass has `begin`, `check`, and `steps`, which gives each kind of call its weight."""

    def __init__(self, client, rng):
        self.table = Table(client, unique_name())
        self.rng = rng
        self.numbers = itertools.count(1)
        self.rows, self.catalog = Ledger(), Ledger()
        self.done = Counter()

    def work_until_cut_off(self):
        try:
            while True:
                [step] = self.rng.choices(*zip(*self.steps, strict=True))
                getattr(self, step)()
                self.done[step] += 1
        except grpc.RpcError as error:
            # gRPC's words for a cut connection. featd's own would name the table.
            assert error.code().name in ("UNAVAILABLE", "UNKNOWN", "INTERNAL"), error
            assert self.table.name not in error.details(), error

    def create(self, fields, **options):
        self.table.client.call("CreateTable", table=define(fields, name=self.table.name, **options))

    def some_keys(self):
        return self.rng.sample(KEYS, self.rng.randint(1, 20))

    def some_row(self):
        pad = self.rng.randbytes(self.rng.randint(16, 400))  # No two events may share one.
        return {"ts": next(self.numbers), "tag": self.rng.choice(TAGS), "pad": pad}

    def delete(self):
        keys = self.some_keys()[:3]
        with self.rows.changing(dict.fromkeys(keys)):
            response = self.table.call("Delete", keys=keys, event_time_ms=next(self.numbers))
        assert set(verdicts(response)) == {"APPLIED"}

    def read_rows(self):
        """The table's rows, on which a scan, a read and each index must agree."""
        rows = dict(self.table.scan())
        assert [from_row(row) for row in self.table.batch_get(KEYS).rows] == [
            rows.get(key, {}) for key in KEYS
        ]
        self.table.await_indexes()
        for index, tag in itertools.product(self.table.describe().indexes, TAGS):
            tagged = sorted(key for key, row in rows.items() if row.get(index.field) == tag)
            assert self.table.find_keys(index.field, tag) == tagged, index
        return rows


FIELDS = {"ts": "timestamp", "tag": "string", "pad": "bytes"}


class RowWorker(Worker):
    steps = (("put", 30), ("patch", 20), ("delete", 10), ("swap_field", 1), ("toggle_index", 2))

    def begin(self):
        self.create(FIELDS | {"f0": "string"}, event_time_field="ts", indexes=indexed("tag"))
        self.catalog.pasts["schema"] = [("f0", ["tag"])]

    def write(self, rows, results, mode):
        with self.rows.changing(results):
            response = self.table.write(rows.items(), mode=mode)
        assert set(verdicts(response)) == {"APPLIED"}

    def put(self):
        rows = {key: self.some_row() for key in self.some_keys()}
        self.write(rows, rows, "FULL_ROW")

    def patch(self):
        field, _ = self.catalog["schema"]
        rows = {
            key: {"ts": next(self.numbers), self.rng.choice([field, "tag"]): self.rng.choice(TAGS)}
            for key in self.some_keys()
        }
        self.write(rows, {key: (self.rows[key] or {}) | rows[key] for key in rows}, "PARTIAL")

    def alter(self, field, indexes):
        with self.catalog.changing({"schema": (field, indexes)}):
            fields = FIELDS | {field: "string"}
            self.table.alter(fields, indexes=indexed(*indexes), allow_data_loss=True)

    def swap_field(self):
        old, indexes = self.catalog["schema"]
        self.alter(f"f{next(self.numbers)}", sorted({*indexes} - {old}))

    def toggle_index(self):
        field, indexes = self.catalog["schema"]
        self.alter(field, sorted({*indexes} ^ {self.rng.choice([field, "tag"])}))

    def check(self, may_lose):
        table = self.table.describe()
        names = [field.name for field in table.fields]
        self.catalog.settle({"schema": (names[-1], sorted(i.field for i in table.indexes))})

        def shown(row):
            return row and {name: value for name, value in row.items() if name in names}

        return self.rows.settle(self.read_rows(), may_lose, shown)


class SequenceWorker(Worker):
    steps = (("add", 10), ("delete", 1))

    def begin(self):
        sequence = {"unique_by": ["pad"], "max_events": MAX_EVENTS}
        self.create(FIELDS, kind="SEQUENCE", event_time_field="ts", sequence=sequence)

    def add(self):
        events = {key: self.some_row() for key in self.some_keys()}
        results = {key: [events[key], *(self.rows[key] or [])][:MAX_EVENTS] for key in events}
        with self.rows.changing(results):
            self.table.fill(events.items())

    def check(self, may_lose):
        sequences = zip(KEYS, self.table.query(KEYS), strict=True)
        found = {key: self.table.rows_of(sequence) or None for key, sequence in sequences}
        return self.rows.settle(found, may_lose)


class LoadWorker(Worker):
    """A load goes on after any crash and is published whole, whatever else has been lost."""

    steps = (("load", 20), ("roll_back", 1))

    def begin(self):
        self.create(FIELDS, kind="BATCH", indexes=indexed("tag"))
        self.contents = {None: {}}
        self.loading, self.unsent = None, []

    def load(self):
        if self.loading is None:
            self.loading = self.table.call("BeginLoad").version
            rows = [(key, self.some_row()) for key in self.rng.sample(KEYS, 100)]
            self.contents[self.loading] = dict(rows)
            self.unsent = [rows[n::5] for n in range(5)]
        elif self.unsent:
            self.table.stage(self.unsent[-1], self.loading)
            self.unsent.pop()
        else:
            with self.catalog.changing({"versions": (self.loading, self.versions[0])}):
                self.table.call("PublishLoad", version=self.loading)
            self.loading = None
            self.done["publish"] += 1

    @property
    def versions(self):
        """The live one and the kept one."""
        return self.catalog["versions"] or (None, None)

    def roll_back(self):
        live, kept = self.versions
        if kept is not None:
            with self.catalog.changing({"versions": (kept, live)}):
                self.table.call("Rollback", version=kept)

    def check(self, may_lose):
        versions = self.table.status().versions
        numbers = {each.State.Name(each.state): each.version for each in versions}
        found = {"versions": (numbers["LIVE"], numbers.get("KEPT"))} if "LIVE" in numbers else {}
        self.catalog.settle(found)
        if found:
            assert self.read_rows() == self.contents[self.versions[0]]

        if self.loading == self.versions[0]:
            self.loading = None
        for each in versions:
            if each.state == each.LOADING and each.version != self.loading:
                self.table.call("AbortLoad", load_id=each.load_id)
        self.contents = {n: self.contents[n] for n in {None, self.loading, *self.versions}}
        return 0
