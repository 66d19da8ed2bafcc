"""A wall clock other than the machine's."""

import struct
from pathlib import Path

from harness.client import now_ms
from harness.programs import preloading, run, tool

SOURCE = Path(__file__).with_name("wall_clock.c")


class Clock:
    """Runs on from `start_ms` or now, for each program that is given `env`.

    Those programs also preload the C files in `beside`.
    """

    def __init__(self, directory, start_ms=None, beside=()):
        library, self._offset_file = directory / "wall_clock.so", directory / "clock"
        run(tool("cc"), "-shared", "-fPIC", "-o", library, SOURCE, *beside)
        self._offset_file.touch()
        self.set_offset(0 if start_ms is None else start_ms - now_ms())
        self.env = preloading(library) | {"CLOCK_OFFSET_FILE": str(self._offset_file)}

    def set_offset(self, offset_ms):
        """From the machine's clock. Programs that are running see it at once."""
        self._offset_ms = offset_ms
        with self._offset_file.open("r+b") as file:  # They have it mapped, so it must not shrink.
            file.write(struct.pack("q", offset_ms * 1000))

    def now_ms(self):
        return now_ms() + self._offset_ms
