"""What each earlier format stored still opens, whole, and its clients' messages mean the same."""

import json
import shutil
from pathlib import Path

import pytest

from formats import etcd_keys
from formats.exports import check_exports
from formats.questions import check_answers, observe
from formats.stock import (
    IDENTITIES,
    KEEP_THE_LOG,
    add_to_open_load,
    check_where_parts_lie,
    key_in_first_slot,
)
from formats.times import EVENT_MS, OPENED_MS
from harness.client import Table, verdicts
from harness.clock import Clock
from harness.programs import ROOT, program, run, tool

ARCHIVES = sorted((Path(__file__).parent / "frozen").glob("*.tar.gz"))
assert ARCHIVES


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def frozen(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("frozen")
    run("tar", "--extract", "--file", request.param, "--directory", folder)
    return folder


@pytest.fixture
def clock(tmp_path):
    return Clock(tmp_path, OPENED_MS)


def facts_of(folder):
    return json.loads((folder / "facts.json").read_text())


def check_reads(client, clock, facts):
    assert observe(client) == facts["seen"]
    check_answers(client, clock, facts["plain"])


def check_the_load_goes_on(client):
    table = Table(client, "frozen.loading")
    again = [(f"{part}-0", {"n": 2}) for part in "12"]
    load = add_to_open_load(table, [*again, ("new", {"n": 2})])
    assert load.row_count == 6
    assert table.call("PublishLoad", load_id=load.load_id).row_count == 7
    assert table.find_keys("n", 0) == []
    assert table.find_keys("n", 2) == ["1-0", "1-2", "2-0", "2-2", "new"]


def check_writes_are_judged_by_it(client):
    rows, events = Table(client, "frozen.rows"), Table(client, "frozen.events")
    for part in "12":
        assert rows.put(f"{part}-deleted", ts=EVENT_MS) == "STALE"
        assert rows.put(f"{part}-3", ts=EVENT_MS + 2) == "STALE"
        assert events.put(f"{part}-whole", ts=EVENT_MS + 9, type="view", item="view3") == "REPLACED"
        views = events.items(f"{part}-whole", event_types=["view"])
        assert views == ["view3", "view4", "view2"]
        again = [(part, event | {"ts": EVENT_MS + 9}) for event in IDENTITIES]
        assert set(verdicts(Table(client, "frozen.identities").write(again))) == {"REPLACED"}
    scores = Table(client, "frozen.scores")
    scores.call("Rollback")
    assert scores.get(0) == {"n": 1}


def check_everything(deployment, clock, folder):
    facts = facts_of(folder)
    check_reads(deployment.client, clock, facts)
    check_answers(deployment.client, clock, facts["resumed"])
    check_exports(deployment, clock, folder / "exports", facts["exports"])
    deployment.compact()
    deployment.restart()
    check_reads(deployment.client, clock, facts)
    check_the_load_goes_on(deployment.client)
    check_writes_are_judged_by_it(deployment.client)


def test_a_process_opens_its_directory(frozen, clock, make_server):
    data = frozen / "process" / "data"
    check_where_parts_lie([data])
    server = make_server(data=data, env=clock.env, **KEEP_THE_LOG).start()
    check_everything(server, clock, frozen / "process")


def test_a_cluster_opens_its_directories_and_its_keys_in_etcd(frozen, clock, make_cluster):
    directories = sorted((frozen / "cluster").glob("node*"))
    check_where_parts_lie(directories)
    cluster = make_cluster(nodes=0, service_flags={"env": clock.env}, env=clock.env, **KEEP_THE_LOG)
    for directory in directories:
        cluster.add_node(data=directory)
    etcd_keys.load(cluster.etcd.start(), facts_of(frozen / "cluster")["etcd"])
    check_everything(cluster.start(), clock, frozen / "cluster")


def test_a_half_built_index_is_finished(frozen, clock, make_server):
    server = make_server(data=frozen / "half-built", env=clock.env).start()
    table = Table(server.client, "frozen.building")
    table.await_indexes()
    crowded = key_in_first_slot(table)
    assert table.find_keys("item", "0") == table.find_keys("item", "1") == [crowded]
    assert table.find_keys("item", "2") == sorted([crowded, *map(str, range(16))])


def test_a_backup_restores(frozen, clock, make_server):
    server = make_server(env=clock.env).start()
    words = ["--addr", server.address, "restore", frozen / "process" / "backup"]
    run(program("featctl"), *words, env=clock.env)
    check_reads(server.client, clock, facts_of(frozen / "process"))
    check_writes_are_judged_by_it(server.client)


def breaking_changes(protos, frozen):
    done = run(tool("buf"), "breaking", protos, "--against", frozen / "protos.binpb", check=False)
    assert done.returncode == (100 if done.stdout else 0), done.stderr
    return done.stdout


def test_no_message_has_changed_its_meaning(frozen):
    assert breaking_changes(ROOT / "api", frozen) == ""


def test_a_renumbered_field_would_be_noticed(frozen, tmp_path):
    protos = Path(shutil.copytree(ROOT / "api", tmp_path / "api"))
    text = (protos / "featd.proto").read_text()
    (protos / "featd.proto").write_text(text.replace("resume_token = 7;", "resume_token = 99;"))
    assert "resume_token" in breaking_changes(protos, frozen)
