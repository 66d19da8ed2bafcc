"""A disk of a server's own, and another program that fills it."""

import os
import shlex
import shutil
import time
from pathlib import Path

import pytest

from harness.programs import run, tool

MIB = 1 << 20


def give_small_disk(server):
    """Before it starts. The disk lasts only as long as the process."""
    private_mounts = [tool("unshare"), "--map-root-user", "--mount"]
    server.data.mkdir()
    mount = f"mount -t tmpfs -o size=256M tmpfs {shlex.quote(str(server.data))}"
    if run(*private_mounts, "sh", "-c", mount, check=False).returncode != 0:
        pytest.skip("this system does not let a process mount a small disk of its own")
    server.wrapper = [*private_mounts, "sh", "-c", f'{mount} && exec "$@"', "sh"]
    server.flags |= {"cache_size": "16M", "log_retention": "2s"}


def disk_of(server):
    """The path at which this process sees it."""
    return Path(f"/proc/{server.process.pid}/root{server.data}")


def take_all_but(disk, left):
    """Gives some back if less than that is free."""
    with (disk / "ballast").open("ab") as ballast:
        size = ballast.tell() + shutil.disk_usage(disk).free - left
        ballast.truncate(size)
        os.posix_fallocate(ballast.fileno(), 0, size)


def take_every_byte(disk, upkeep_s=3):
    take_all_but(disk, 2 * MIB)
    time.sleep(upkeep_s)  # For any upkeep that had begun.
    take_all_but(disk, 0)


def give_back(disk):
    (disk / "ballast").unlink()
