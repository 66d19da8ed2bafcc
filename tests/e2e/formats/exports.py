"""Folders of `featctl export`, which a later featctl must go on with."""

import gzip
import json

from harness.programs import program, run

EXPORTED_TABLES = ["frozen.events", "frozen.scores"]


def export(deployment, clock, folder):
    """Brings a folder up to date with the table of its name. Returns the lines that this adds."""
    old = set(folder.rglob("part-*"))
    words = ["export", folder.name, "--to", folder, "--until-now"]
    run(program("featctl"), "--addr", deployment.address, *words, env=clock.env)
    lines = []
    for path in sorted(set(folder.rglob("part-*")) - old):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            lines += map(json.loads, file)
    # An event's times are those of the run.
    return sorted((line for line in lines if "event" not in line), key=lambda line: line["id"])


def check_exports(deployment, clock, folder, recorded):
    """A line may gain members."""
    assert recorded
    for name, expected in recorded.items():
        lines = export(deployment, clock, folder / name)
        assert len(lines) == len(expected)
        for line, old in zip(lines, expected, strict=True):
            assert {member: line[member] for member in old} == old
