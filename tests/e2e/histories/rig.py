"""A cluster whose network and clocks are in the test's hands."""

import itertools
from pathlib import Path

from harness.clock import Clock
from harness.cluster import Cluster, eventually
from harness.etcd import Etcd
from histories.network import Network

OWN_HOST_SOURCE = Path(__file__).with_name("own_host.c")


def host_of(process):
    """Takes a Server or the Etcd."""
    address = process.address if isinstance(process, Etcd) else process.flags["listen"]
    return address.partition(":")[0]


def routes(sources, destinations):
    return set(itertools.product(map(host_of, sources), map(host_of, destinations)))


class Rig(Cluster):
    """Its processes reach each other only through `network`. Clients reach services directly."""

    def __init__(self, directory, nodes, services, **flags):
        super().__init__(directory, nodes=0, services=0, **flags)
        self._clocks = {}
        self.network = Network()
        etcd = self.network.front(self.etcd.address)
        for _ in range(nodes):
            node = self.add_node(etcd=etcd)
            node.flags["advertise"] = self.network.front(node.flags["listen"])
        for _ in range(services):
            self.add_service(etcd=etcd)
        for server in self.servers:
            clock = self._clocks[server] = Clock(server.data.parent, beside=[OWN_HOST_SOURCE])
            server.env = clock.env | {"OWN_HOST": host_of(server)}

    @property
    def servers(self):
        return self.nodes + self.services

    def set_clock(self, server, offset_ms):
        self._clocks[server].set_offset(offset_ms)

    def settle(self):
        """As every service sees it."""
        status = super().settle()
        eventually(lambda: all(self.status(s).settled for s in self.services), lambda: self.log)
        return status

    def close(self):
        try:
            self.network.heal()
            super().close()
        finally:
            self.network.close()
