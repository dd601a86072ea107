"""tests/client_packages.sh runs these on the installed package, with `memlace` on the PATH."""

import subprocess
import uuid

import pytest
from memlace import Memory


@pytest.fixture(scope="session")
def command():
    def run(store, *arguments):
        done = subprocess.run(["memlace", "--path", store, *arguments], capture_output=True, text=True, check=True)
        return done.stdout

    return run


@pytest.fixture(scope="session")
def server(tmp_path_factory, command):
    """The options that reach a server, and a token that only reads the namespace "public"."""
    store = tmp_path_factory.mktemp("served")
    token = command(store, "token", "create", "app", "--all-namespaces", "--write").strip()
    reader = command(store, "token", "create", "reader", "--namespace", "public").strip()
    serve = ["memlace", "--path", store, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield {"url": process.stderr.readline().split()[-1], "token": token}, reader
        finally:
            process.terminate()


@pytest.fixture
def namespace():
    return f"user {uuid.uuid4().hex[:8]}/&é"


@pytest.fixture(params=["local", "server"])
def options(request):
    return request.getfixturevalue("server")[0] if request.param == "server" else {}


@pytest.fixture
def memory(options, namespace):
    with Memory(namespace=namespace, **options) as memory:
        yield memory
