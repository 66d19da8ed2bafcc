"""Writes all that this build stores into an archive, which every later build must open.

From tests/e2e: python -m formats.freeze formats/frozen/NAME.tar.gz
"""

import json
import shutil
import sys
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path

from formats import etcd_keys, survey
from formats.exports import EXPORTED_TABLES, export
from formats.half_built import die_building
from formats.questions import observe, record
from formats.stock import KEEP_THE_LOG, check_where_parts_lie, create_tables, write_part
from formats.times import FROZEN_MS
from harness.clock import Clock
from harness.cluster import Cluster
from harness.programs import ROOT, program, run, tool
from harness.server import Server

# Those that a client is built from, and those whose messages are stored.
LASTING_PROTOS = ["featd.proto", "cluster.proto", "catalog.proto", "etcd_records.proto"]

# A node makes a checkpoint a second after it starts, and with KEEP_THE_LOG no other.
FIRST_CHECKPOINT_S = 3


def stock(deployment, clock, folder, between_parts=lambda: None):
    """Leaves the first part in RocksDB's tables and the second only in its write-ahead log."""
    client = deployment.client
    create_tables(client)
    resumed = survey.live_cursors(client, clock)
    write_part(client, 1)
    between_parts()
    time.sleep(FIRST_CHECKPOINT_S)
    deployment.compact()
    resumed += survey.token_questions(client, clock)
    for name in EXPORTED_TABLES:
        export(deployment, clock, folder / "exports" / name)
    write_part(client, 2)
    with tempfile.TemporaryDirectory() as copy:
        exports = Path(shutil.copytree(folder / "exports", copy, dirs_exist_ok=True))
        return {
            "seen": observe(client),
            "plain": record(client, clock, survey.plain_questions()),
            "resumed": record(client, clock, resumed),
            "exports": {each.name: export(deployment, clock, each) for each in exports.iterdir()},
        }


def keep_data(server, folder):
    """RocksDB's own diary names the machine and its paths."""
    return shutil.copytree(server.data, folder, ignore=shutil.ignore_patterns("LOG", "LOG.old.*"))


def freeze_process(scratch, clock, folder):
    with closing(Server(scratch, env=clock.env, **KEEP_THE_LOG).start()) as server:
        facts = stock(server, clock, folder)
        words = ["--addr", server.address, "backup", folder / "backup"]
        run(program("featctl"), *words, env=clock.env)
        server.kill()
        check_where_parts_lie([keep_data(server, folder / "data")])
    (folder / "facts.json").write_text(json.dumps(facts))


def freeze_half_built(scratch, clock, folder):
    with closing(Server(scratch, env=clock.env, **KEEP_THE_LOG).start()) as server:
        time.sleep(FIRST_CHECKPOINT_S)
        die_building(server)
        keep_data(server, folder)


def freeze_cluster(scratch, clock, folder):
    """Its third node joins late, so it has log that came with snapshots."""
    flags = {"service_flags": {"env": clock.env, "replicas": 2}, "env": clock.env}
    with closing(Cluster(scratch, nodes=2, **flags, **KEEP_THE_LOG).start()) as cluster:

        def grow():
            cluster.add_node()
            cluster.start()

        facts = stock(cluster, clock, folder, grow) | {"etcd": etcd_keys.dump(cluster.etcd)}
        cluster.kill()
        check_where_parts_lie(
            [keep_data(node, folder / f"node{n}") for n, node in enumerate(cluster.nodes)]
        )
    (folder / "facts.json").write_text(json.dumps(facts))


def freeze_protos(image):
    paths = [f"--path={name}" for name in LASTING_PROTOS]
    run(tool("buf"), "build", "--exclude-source-info", "-o", image, *paths, cwd=ROOT / "api")


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main(archive):
    with tempfile.TemporaryDirectory() as temporary:
        clock, frozen = Clock(Path(temporary), FROZEN_MS), Path(temporary) / "frozen"
        for name, freeze in [
            ("process", freeze_process),
            ("half-built", freeze_half_built),
            ("cluster", freeze_cluster),
        ]:
            freeze(Path(tempfile.mkdtemp(dir=temporary)), clock, frozen / name)
        freeze_protos(frozen / "protos.binpb")
        with tarfile.open(archive, "x:gz") as tar:
            tar.add(frozen, ".", filter=without_owner)


if __name__ == "__main__":
    main(*sys.argv[1:])
