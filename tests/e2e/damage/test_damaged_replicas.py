"""In a cluster, a node with a damaged file is copied afresh, unless its data is the only copy."""

import logging
import os
import random
import shutil
from collections import Counter

import pytest
from stockpile import HARMS, Stockpile, cut_short, damage_rows

from harness.client import refused
from harness.cluster import eventually

KINDS = ["identity", "FORMAT", "CURRENT", "MANIFEST-*", "*.log", "*.sst", "[ILOS]*"]
TRIALS = max(4, int(os.environ.get("FEATD_TEST_HARMS", 0)) // 10)


def stock_up(cluster):
    stock = Stockpile(cluster.client)
    for _ in range(2):
        stock.write_round()
    cluster.compact()
    return stock


def node_id(node):
    return (node.data / "identity").read_text().splitlines()[0]


def check_copied_afresh(cluster, node, stock):
    old_id = node_id(node)
    cluster.start()
    assert node_id(node) != old_id and not (node.data / "damaged").exists()
    assert stock.first_error() is None  # It leads a third of the slots again.
    assert "a file is damaged" not in node.log


def test_node_that_meets_damage_hands_over_and_is_copied_afresh(cluster):
    stock, node = stock_up(cluster), cluster.nodes[0]
    node.stop()
    damage_rows(node, "*.sst", list(stock.rows.values())[::10])
    node.start()
    while node.process.poll() is None:
        stock.first_error()
    node.await_exit(1)
    assert "damaged" in node.log
    check_copied_afresh(cluster, node, stock)


def test_node_that_cannot_start_is_copied_afresh(cluster):
    stock, node = stock_up(cluster), cluster.nodes[0]
    node.kill()
    for path in node.data.rglob("*.sst"):
        cut_short(path, 10, None)
    with pytest.raises(AssertionError, match="start it again to have it copied afresh"):
        node.start()
    eventually(lambda: cluster.status_of(node).in_sync_slots == 0, "the failover")
    check_copied_afresh(cluster, node, stock)


def do_as_told(node):
    """Starts it until it runs, with the remedy that each refusal names. Returns the remedies."""
    remedies = []
    while len(remedies) < 3:
        try:
            node.start()
            return tuple(remedies)
        except AssertionError as failure:
            assert str(failure).startswith("featd (1)"), failure
        if "empty the directory" in node.log:
            remedies.append("empty the directory")
            shutil.rmtree(node.data)
        elif 'write "featd 1" in that file' in node.log:
            remedies.append("write FORMAT")
            (node.data / "FORMAT").write_text("featd 1\n")
        else:
            remedies.append("start again")
            assert (node.data / "damaged").exists(), node.log
    raise AssertionError(f"{remedies} did not help:\n{node.log}")


@pytest.mark.timeout(300 + 30 * TRIALS)
def test_node_with_any_file_harmed_is_mended_as_it_says(cluster):
    stock, node = stock_up(cluster), cluster.nodes[0]
    rng, outcomes = random.Random(1), Counter()
    for trial in range(TRIALS):
        node.process.terminate()
        node.await_exit(1 if node.process.wait() and "damaged" in node.log else 0)  # An old harm.
        kind, harm = KINDS[trial % len(KINDS)], HARMS[(trial + 1) % len(HARMS)]
        path = rng.choice(sorted(node.data.rglob(kind)))
        logging.warning("%s: %s", harm.__name__, path.name)  # Shown on a failure.
        if size := path.stat().st_size:
            harm(path, rng.randrange(size), rng)
        outcomes[do_as_told(node)] += 1
        eventually(lambda: is_whole(cluster, node, stock), lambda: f"mending:\n{node.log}")
    print(dict(outcomes))
    assert {("empty the directory",), ("write FORMAT",), ("start again",)} <= outcomes.keys()


def is_whole(cluster, node, stock):
    """Starts the node again if it has met the damage since it started."""
    if node.process.poll() is not None:
        node.await_exit(1)
        assert "damaged" in node.log
        do_as_told(node)
    status = cluster.status_of(node)
    return (
        status is not None
        and status.health == status.UP
        and status.primaries > 0
        and cluster.status().settled
        and stock.first_error() is None
        and not (node.data / "damaged").exists()
    )


def test_only_copy_is_kept_and_serves_what_it_can(make_cluster):
    cluster = make_cluster(nodes=1, service_flags={"replicas": 1}).start()
    stock, [node] = stock_up(cluster), cluster.nodes
    node.stop()
    old_id = node_id(node)
    damage_rows(node, "*.sst", [stock.rows[min(stock.rows)]])
    cluster.start()
    with refused("UNAVAILABLE", "damaged"):
        stock.table.get(min(stock.rows))

    cluster.restart()
    assert "the damaged data is kept" in node.log and node_id(node) == old_id
    assert stock.sequences.items("k0") == stock.items
