"""Power cuts: each file loses some or all of what was written to it since its last sync."""

import os
from collections import defaultdict
from contextlib import contextmanager

from harness.programs import preloading, program


class Power:
    """Has a Server's syncs recorded. Each kill is followed by `stay_on` or `cut`."""

    def __init__(self, server):
        self.data = server.data
        self.records = server.data.with_name("synced")
        self.records.mkdir()
        self.fuse = server.data.with_name("fuse")
        self.cut_bytes = 0
        server.env = preloading(program("libsync_recorder.so")) | {
            "SYNC_RECORDS": str(self.records),
            "SYNC_FUSE": str(self.fuse),
        }

    @contextmanager
    def killing_after(self, sync_count):
        self.fuse.with_suffix(".new").write_bytes(bytes(sync_count))
        self.fuse.with_suffix(".new").rename(self.fuse)
        yield
        self.fuse.unlink()

    def _take_records(self):
        sizes = defaultdict(int)
        for record in self.records.iterdir():
            inode, size = map(int, record.name.split("."))
            sizes[inode] = max(sizes[inode], size)
            record.unlink()
        files = sorted(path for path in self.data.rglob("*") if path.is_file())
        return {path: sizes[path.stat().st_ino] for path in files}

    def _record(self, path, size):
        os.link(path, self.records / f"{path.stat().st_ino}.{size}")

    def stay_on(self):
        for path, synced in self._take_records().items():
            self._record(path, synced)

    def cut(self, rng=None):
        """With no random numbers, it takes all that it can."""
        for path, synced in self._take_records().items():
            size = path.stat().st_size
            left = rng.choice([synced, rng.randint(synced, size)]) if rng else synced
            os.truncate(path, left)
            self.cut_bytes += size - left
            self._record(path, left)
