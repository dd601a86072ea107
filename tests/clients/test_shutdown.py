"""A server that is told to stop answers what it has in hand."""

import json
import socket
from http.client import HTTPResponse

from harness import DEADLINE, wait_until


def is_closed(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) != 0


def test_an_add_in_flight_is_answered_and_stored(store):
    body = json.dumps({"content": "I drink green tea every morning."}).encode()
    head = "POST /api/memories HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with store.serve() as server, socket.create_connection(server.address, DEADLINE) as client:
        # The interim reply shows that the server has begun on the request.
        client.sendall(f"{head}Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode())
        assert client.recv(1024).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        wait_until(lambda: is_closed(server.address), "the server takes no more connections")
        client.sendall(body)
        reply = HTTPResponse(client)
        reply.begin()
        assert reply.status == 200
        id = json.load(reply)["id"]
        assert server.process.wait(DEADLINE) == 0
    assert [memory["id"] for memory in store.json("list")["memories"]] == [id]
