"""Finding the store, switching from recall, tokens, and what happens when a connection breaks."""

import os
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from memlace import AccessError, InvalidInputError, Memory, StoreError, UnavailableError

RECALL = """
    CREATE TABLE memories (id, namespace, text, embedding, tags, created_at, expires_at, root_id, replaces_id, is_current);
    INSERT INTO memories VALUES
        ('a', 'work', 'Standup is at ten.', x'00', '["daily"]', 1700000000, NULL, 'a', NULL, 1),
        ('b', 'default', 'I keep bees.', x'00', '[]', 1700000000, NULL, 'b', NULL, 1);
"""


def write_recall_database(path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(RECALL)
    return path.read_bytes()


def test_a_recall_database_is_imported_once_and_left_as_it_is(tmp_path, command):
    database = tmp_path / "app.db"
    before = write_recall_database(database)
    try:
        work = Memory(str(database), "work", embedder="local", model="hash-embedding-v1")
        found = work.find("When is standup?")
        assert (found.id, found.tags, found.created_at.timestamp()) == ("a", ["daily"], 1700000000)
        assert work.forget(id="a") == 1 and Memory(database, "work").list() == []
        assert database.read_bytes() == before and sorted(os.listdir(tmp_path)) == ["app.db", "app.db.memlace"]
        database.unlink()
        assert [row["text"] for row in Memory(database).list()] == ["I keep bees."]
    finally:
        command(tmp_path / "app.db.memlace", "stop")


def test_with_no_path_recalls_usual_database_goes_into_the_usual_store(tmp_path, monkeypatch, command):
    write_recall_database(tmp_path / ".recall/default.db")
    monkeypatch.delenv("MEMLACE_PATH")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MEMLACE_INTELLIGENCE", "basic")
    memory = Memory()
    assert memory.path.is_relative_to(tmp_path) and "I keep bees." in command(memory.path, "list")
    command(memory.path, "stop")


def test_a_store_that_cannot_be_used_says_why(tmp_path, monkeypatch, command):
    (tmp_path / "notes.db").write_bytes(b"\0\1\2" * 100)
    with pytest.raises(StoreError, match="notes.db"):
        Memory(tmp_path / "notes.db")
    command(tmp_path / "notes.db.memlace", "stop")
    with pytest.raises(StoreError, match="takes local, openai"):
        Memory(tmp_path / "store", embedder="nonesuch")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UnavailableError, match="PATH"):
        Memory(tmp_path / "store")


def test_calls_go_on_after_the_daemon_and_the_bridge_have_ended(namespace, command):
    memory = Memory(namespace=namespace)
    memory.store("The ferry leaves at dawn.")
    command(memory.path, "stop")
    children = "".join(file.read_text() for file in Path("/proc/self/task").glob("*/children")).split()
    bridges = [child for child in children if b"serve-parent" in Path(f"/proc/{child}/cmdline").read_bytes()]
    assert bridges
    subprocess.run(["kill", *bridges], check=True)
    assert len(memory.list()) == 1


def test_a_forked_child_has_connections_of_its_own(namespace):
    program = f"""if True:
        import os, sys, memlace
        memory = memlace.Memory(namespace={namespace!r})
        memory.stats()
        child = os.fork()
        for number in range(10):
            assert memory.list(tags=[memory.store(f"Note {{child}} {{number}}.")]) == []
        if not child:
            sys.exit()
        assert os.waitpid(child, 0)[1] == 0 and memory.stats()["memories"] == 20
    """
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


def test_a_token_is_needed_and_its_scope_holds(server, monkeypatch):
    options, reader = server
    monkeypatch.setenv("MEMLACE_URL", options["url"])
    with pytest.raises(AccessError, match="needs a token"):
        Memory().list()
    monkeypatch.setenv("MEMLACE_TOKEN", reader)
    assert Memory(namespace="public").list() == []
    for call in (lambda: Memory(namespace="public").store("Tea."), lambda: Memory().sparql("ASK {}")):
        with pytest.raises(AccessError):
            call()
    for wrong in ({"url": "localhost:7878"}, {"token": "a\nb"}, {"url": options["url"], "path": "here"}):
        with pytest.raises(InvalidInputError):
            Memory(**wrong)


@contextmanager
def losing_the_first_reply(options):
    """The options of a proxy that lets the server do its first request, and then hangs up."""
    target, requests = urlsplit(options["url"]), []

    def pass_on(client):
        with client, socket.create_connection((target.hostname, target.port)) as server:
            threading.Thread(target=pump, args=(client, server), daemon=True).start()
            reply = server.recv(65536)
            requests.append(reply)
            if len(requests) > 1:
                client.sendall(reply)
                pump(server, client)
            client.shutdown(socket.SHUT_RDWR)

    def pump(source, sink):
        while data := source.recv(65536):
            sink.sendall(data)

    def accept():
        for _ in range(2):
            threading.Thread(target=pass_on, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield options | {"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}, requests


def test_a_write_whose_reply_is_lost_is_retried_and_stored_once(server, namespace, tmp_path):
    direct = Memory(namespace=namespace, **server[0])
    with losing_the_first_reply(server[0]) as (options, requests):
        id = Memory(namespace=namespace, **options).store("The ferry leaves at dawn.", metadata={"n": 1})
    assert len(requests) == 2 and [row["id"] for row in direct.list()] == [id]

    (tmp_path / "all.jsonl").write_text('{"id": "gate", "content": "The gate is blue."}\n')
    with losing_the_first_reply(server[0]) as (options, requests):
        with pytest.raises(UnavailableError, match="may or may not"):
            Memory(namespace=namespace, **options).import_jsonl(tmp_path / "all.jsonl", conflict="new")
    assert len(requests) == 1 and len(direct.list()) == 2
