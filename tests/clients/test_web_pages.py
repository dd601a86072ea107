"""A web page cannot reach a server that has no tokens."""

import socket

import pytest

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "page", "version": "1"}}
REQUESTS = {
    "/api/memories": ("GET", None),
    "/api/forget?namespace=web-pages": ("POST", {"all": True}),
    "/api/export": ("GET", None),
    "/sparql?query=ASK%7B%7D": ("GET", None),
    "/metrics": ("GET", None),
    "/mcp": ("POST", {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}),
}


def send(server, path, headers):
    method, body = REQUESTS[path]
    accept = {"Accept": "application/json, text/event-stream, */*"}
    return server.http.request(method, path, json=body, headers=accept | headers)


@pytest.mark.parametrize("path", REQUESTS)
def test_other_hosts_origins_and_sites_are_refused(server, path):
    port = server.address[1]
    for headers in [
        {"Host": f"page.example:{port}"},
        {"Host": f"localhost.page.example:{port}"},
        {"Host": f"page.example:{port}", "Origin": f"http://page.example:{port}"},
        {"Origin": "https://page.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        reply = send(server, path, headers)
        assert reply.status_code == 403, headers
        assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize("path", REQUESTS)
def test_the_servers_own_page_and_names_are_let_in(server, path):
    port = server.address[1]
    for headers in [
        {"Origin": server.url, "Sec-Fetch-Site": "same-origin"},
        {"Host": f"localhost:{port}"},
        {"Host": f"[::1]:{port}"},
    ]:
        assert send(server, path, headers).status_code == 200, headers


def test_listening_beyond_loopback_needs_a_token(store):
    # The port is taken, so that nothing is served to other machines even if the check is broken.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = store.run("serve", "--listen", f"0.0.0.0:{taken.getsockname()[1]}")
    assert done.returncode != 0
    assert "token create" in done.stderr
