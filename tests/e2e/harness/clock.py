"""A wall clock other than the machine's."""

import struct

from harness.client import now_ms
from harness.programs import ROOT, environment, run, tool


class Clock:
    """Runs on from `start_ms`, for each program that is given `env`."""

    def __init__(self, directory, start_ms):
        self._offset_ms = start_ms - now_ms()
        library, offset = directory / "wall_clock.so", directory / "clock"
        source = ROOT / "tests" / "e2e" / "histories" / "preload" / "wall_clock.c"
        run(tool("cc"), "-shared", "-fPIC", "-o", library, source)
        offset.write_bytes(struct.pack("q", self._offset_ms * 1000))
        self.env = {
            "LD_PRELOAD": str(library),
            "ASAN_OPTIONS": environment()["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
            "CLOCK_OFFSET_FILE": str(offset),
        }

    def now_ms(self):
        return now_ms() + self._offset_ms
