"""Where the programs and data under test are, and how to run a program to its end."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("FEATD_TEST_BIN", ROOT / "build")).resolve()
DATA = Path(os.environ.get("FEATD_TEST_DATA", ROOT.parent / "shared" / "data"))

# The sanitizers exit with 1 by default, which a test could take for an expected refusal.
SANITIZER_STATUS = 97


def program(name):
    path = BIN / name
    assert path.is_file(), f"{path} is missing: build it, or set FEATD_TEST_BIN"
    return path


def lacking(message):
    """Skips the test, except in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


def tool(name):
    """Finds a third-party program."""
    path = shutil.which(name)
    if path is None:
        lacking(f"{name} is not on PATH")
    return path


def dataset(name):
    """Finds public data that is not part of the repository, or skips the test."""
    path = DATA / name
    if not path.exists():
        pytest.skip(f"the {name} data is absent: set FEATD_TEST_DATA to the folder that holds it")
    return path


def environment(extra=None):
    """The caller's environment, less any settings meant for a featd of their own."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("FEATD_")}
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        kept[name] = f"{kept.get(name, '')}:exitcode={SANITIZER_STATUS}:print_stacktrace=1"
    return kept | (extra or {})


def preloading(library):
    """The variables that load a library into a program, ahead even of ASan's own."""
    options = environment()["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": options}


def run(*command, input="", env=None, check=True, timeout=120, **options):
    """Returns a CompletedProcess. Output is text, unless `input` is bytes.

    A crash or a sanitizer report fails the test even with check=False.
    """
    done = subprocess.run(
        [str(word) for word in command],
        input=input,
        env=environment(env),
        capture_output=True,
        text=isinstance(input, str),
        timeout=timeout,
        **options,
    )
    crashed = done.returncode < 0 or done.returncode == SANITIZER_STATUS
    failed = crashed or (check and done.returncode != 0)
    assert not failed, f"{done.args} exited with {done.returncode}:\n{done.stderr}"
    return done
