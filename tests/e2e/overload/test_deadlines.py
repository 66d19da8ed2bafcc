"""A call whose time has run out is not worked on, even if its client has not cancelled it."""

import socket
import time
from contextlib import closing

import pytest
from h2.connection import H2Connection
from h2.events import PingAckReceived, StreamEnded, StreamReset

from harness.api import pb
from harness.client import DEADLINE_S, define


def exchange_until(peer, connection, *kinds):
    while True:
        peer.sendall(connection.data_to_send())
        received = peer.recv(1 << 16)
        assert received, "the server hung up"
        if any(isinstance(event, kinds) for event in connection.receive_data(received)):
            return


def create_slowly(server, table, timeout):
    """The request comes a tenth of a second after the server has read the call's headers."""
    request = pb.CreateTableRequest(table=table).SerializeToString()
    headers = {":method": "POST", ":scheme": "http", ":authority": "featd"}
    headers |= {":path": "/featd.v1.Catalog/CreateTable", "content-type": "application/grpc"}
    connection = H2Connection()
    connection.initiate_connection()
    connection.send_headers(1, [*headers.items(), ("te", "trailers"), ("grpc-timeout", timeout)])
    connection.ping(bytes(8))
    with closing(socket.create_connection(server.address.rsplit(":", 1), DEADLINE_S)) as peer:
        exchange_until(peer, connection, PingAckReceived)
        time.sleep(0.1)
        if connection.open_outbound_streams:  # Newer releases of gRPC end the call themselves.
            connection.send_data(1, len(request).to_bytes(5, "big") + request, end_stream=True)
            exchange_until(peer, connection, StreamEnded, StreamReset)


@pytest.mark.parametrize(("timeout", "table_count"), [("10m", 0), ("60S", 1)])
def test_call_has_its_effect_only_if_it_is_in_time(server, timeout, table_count):
    create_slowly(server.start(), define({"n": "int64"}), timeout)
    assert len(server.client.call("ListTables").tables) == table_count
