"""What is synced at once even under --sync interval, since no client could tell of its loss."""

from power import Power

from harness.cluster import advertised, eventually

ROWS = {str(key): {"n": key} for key in range(1000)}


def cut(powers):
    for server in powers:
        server.kill()
    for power in powers.values():
        power.cut()


def check_load_outlasts_cuts(deployment, nodes):
    powers = {node: Power(node) for node in nodes}
    table = deployment.start().client.create({"n": "int64"}, kind="BATCH")
    version = None
    for half in range(2):
        version = table.stage(list(ROWS.items())[half::2], version)
        cut(powers)
        deployment.start()
    assert table.call("PublishLoad", version=version).row_count == len(ROWS)
    assert dict(table.scan()) == ROWS


def test_open_load_is_whole(server):
    check_load_outlasts_cuts(server, [server])


def test_open_load_is_whole_though_every_replica_lost_power(make_cluster):
    cluster = make_cluster(nodes=2, service_flags={"replicas": 2})
    check_load_outlasts_cuts(cluster, cluster.nodes)


def test_slots_that_have_just_moved_are_whole(make_cluster):
    cluster = make_cluster(nodes=1, service_flags={"replicas": 1}).start()
    table = cluster.client.create({"n": "int64"})
    table.fill(ROWS.items())
    old, new = cluster.nodes[0], cluster.add_node()
    powers = {new: Power(new)}
    cluster.start()
    cluster.admin("Drain", node=advertised(old))
    eventually(lambda: cluster.status_of(old).held_slots == 0, "the drain")
    cut(powers)
    cluster.start()
    assert dict(table.scan()) == ROWS
