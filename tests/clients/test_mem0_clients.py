"""Mem0's own Python clients, and its older routes, against a server with the real models."""

import asyncio
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ok

# The package reads these as it loads.
SETTINGS = tempfile.TemporaryDirectory(prefix="memlace-mem0-")
os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=SETTINGS.name)

from mem0 import AsyncMemoryClient, MemoryClient  # noqa: E402
from mem0.client.types import AddMemoryOptions  # noqa: E402
from mem0.exceptions import AuthenticationError, MemoryNotFoundError, ValidationError  # noqa: E402

__all__ = ["AuthenticationError", "MemoryNotFoundError", "ValidationError", "add", "client_of", "listed", "texts"]


def client_of(server, key="any key"):
    return MemoryClient(api_key=key, host=server.url)


def add(client, text, **options):
    return client.add(text, **options)["results"][0]["id"]


def texts(reply):
    return [memory["memory"] for memory in reply["results"]]


def listed(client, **filters):
    return sorted(texts(client.get_all(filters=filters)))


class Awaited:
    """Runs each call of an async client to its end."""

    def __init__(self, client, runner):
        self.client, self.runner = client, runner

    def __getattr__(self, name):
        return lambda *arguments, **options: self.runner(getattr(self.client, name)(*arguments, **options))


@pytest.fixture(scope="module")
def client(server):
    return client_of(server)


@pytest.fixture(params=["sync", "async"])
def either_client(request, server, client):
    if request.param == "sync":
        yield client
        return
    loop, client = asyncio.new_event_loop(), AsyncMemoryClient(api_key="any key", host=server.url)
    yield Awaited(client, loop.run_until_complete)
    loop.run_until_complete(client.async_client.aclose())
    loop.close()


def test_a_memory_is_added_found_listed_updated_and_deleted(either_client, server, namespace):
    client, filters, said = either_client, {"user_id": namespace}, "Ingrid Solheim works at Globex."
    scope = {"user_id": namespace, "agent_id": "coach", "app_id": "gym", "run_id": "r1"}
    id = add(client, said, metadata={"mood": "glad"}, timestamp=1741910400, **scope)
    add(client, "The shed is green.", user_id=namespace)

    found = client.search("Who employs Ingrid?", filters=filters)["results"]
    assert found[0]["id"] == id and 0.3 < found[0]["score"] <= 1
    wanted = scope | {"memory": said, "metadata": {"mood": "glad"}, "created_at": "2025-03-14T00:00:00Z"}
    assert client.get(id).items() >= wanted.items()
    assert texts(client.get_all(filters=filters)) == ["The shed is green.", said]
    assert [memory["session_id"] for memory in client.get_all(filters=filters)["results"]] == [None, "r1"]
    ours = ok(server.http.get(f"/api/memories/{id}"))
    assert (ours["namespace"], ours["session"], ours["metadata"]["agent_id"]) == (namespace, "r1", "coach")

    client.update(id, text="Ingrid Solheim works at Initech.", metadata={"checked": True})
    assert client.get(id).items() >= (scope | {"metadata": {"checked": True}}).items()
    facts = ok(server.http.get("/api/facts", params={"namespace": namespace}))["facts"]
    assert [fact["object"] for fact in facts] == ["Initech"]
    assert [(change["event"], change["old_memory"], change["new_memory"]) for change in client.history(id)] == [
        ("ADD", None, said),
        ("UPDATE", said, "Ingrid Solheim works at Initech."),
    ]

    client.delete(id)
    for call in (client.get, client.history, client.delete):
        with pytest.raises(MemoryNotFoundError, match="^no memory has the id"):
            call(id)
    assert listed(client, **filters) == ["The shed is green."]


def test_a_paraphrase_is_found_unless_a_threshold_is_given(client, namespace):
    client.add(["I am allergic to peanuts.", "The car is due for its service."], user_id=namespace)
    filters = {"user_id": namespace}
    assert texts(client.search("Any dietary restrictions?", filters=filters))[0] == "I am allergic to peanuts."
    assert texts(client.search("What am I allergic to?", filters=filters, threshold=0.3))[0].endswith("peanuts.")
    assert texts(client.search("Who won the chess final?", filters=filters, threshold=0.3)) == []


def test_which_turns_are_stored(client, namespace):
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "name": "Liv Berg", "content": [{"type": "text", "text": "I keep bees."}, picture]},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "42"},
        {"role": "assistant", "content": "How nice."},
    ]
    assert texts(client.add(messages, user_id=namespace)) == ["I keep bees.", "How nice."]
    results = client.add(messages, AddMemoryOptions(filters={"user_id": namespace}, infer=False))["results"]
    stored = [(result["event"], *map(client.get(result["id"]).get, ("actor_id", "role"))) for result in results]
    assert stored == [("NOOP", "Liv Berg", None), ("NOOP", "assistant", "assistant")]
    assert texts(client.add({"role": "assistant", "content": "Noted."}, user_id=namespace)) == ["Noted."]
    with pytest.raises(ValidationError, match="no text"):
        client.add([messages[0], {"role": "user", "content": picture}], user_id=namespace)


def test_each_agent_keeps_its_own_copy_of_a_text(client, server, namespace):
    scopes = [{"agent_id": "a"}, {}, {"agent_id": "b"}, {"agent_id": "a", "app_id": "x"}]
    ids = [add(client, "I like tea.", user_id=namespace, **scope) for scope in scopes]
    assert len(set(ids)) == len(scopes)
    assert [add(client, "I like tea.", user_id=namespace, **scope) for scope in scopes] == ids
    ok(server.http.post("/api/deduplicate", json={"namespace": namespace, "merge": True}))
    assert [client.get(id)["agent_id"] for id in ids] == ["a", None, "b", "a"]
    found = client.search("tea", filters={"user_id": namespace, "agent_id": "b"})["results"]
    assert [hit["id"] for hit in found] == [ids[2]]
    again = add(client, "I like tea.", user_id=namespace, agent_id="a", metadata={"n": 2})
    assert again not in ids and client.get(again)["metadata"] == {"n": 2}


def test_one_text_added_at_once_for_one_agent_is_one_memory(client, namespace):
    with ThreadPoolExecutor(8) as pool:
        ids = pool.map(lambda _: add(client, "I like tea.", user_id=namespace, agent_id="a"), range(8))
        assert len(set(ids)) == 1


def test_an_expiry_can_be_moved_until_it_comes_and_then_the_text_is_in_no_reply(client, namespace):
    filters = {"user_id": namespace}
    id = add(client, "The trial is on.", user_id=namespace, expiration_date="2998-01-31")
    assert client.get(id)["expiration_date"] == "2998-01-31"
    for date in ("2999-12-31", None):
        assert client.update(id, expiration_date=date)["expiration_date"] == date
        assert listed(client, **filters) == ["The trial is on."]
    client.update(id, expiration_date="2020-01-31")
    assert listed(client, **filters) == texts(client.search("trial", filters=filters)) == []
    assert texts(client.get_all(filters=filters, show_expired=True)) == []
    for read in (client.get, client.history):
        with pytest.raises(MemoryNotFoundError):
            read(id)


@pytest.mark.parametrize(
    "when",
    [
        {"observation_date": "2025-03-10", "timezone": "America/Los_Angeles"},
        {"observation_datetime": "2025-03-10T20:00:00-08:00"},
        {"timestamp": 1_741_665_600, "timezone": "America/Los_Angeles"},
    ],
)
def test_relative_dates_count_from_the_day_of_the_conversation(client, server, namespace, when):
    add(client, "Lena Dahl moved to Riga yesterday.", user_id=namespace, **when)
    facts = ok(server.http.get("/api/facts", params={"namespace": namespace}))["facts"]
    assert [fact["from_day"] for fact in facts] == ["2025-03-09"]


def test_deleting_what_is_old_keeps_a_later_saying_of_the_same_text(client, namespace):
    add(client, "Good morning.", user_id=namespace, timestamp=1_600_000_000)
    add(client, "Good morning.", user_id=namespace)
    old = {"user_id": namespace, "created_at": {"lt": "2025-01-01"}}
    assert listed(client, **old) == ["Good morning."]
    client.delete_all(filters=old)
    assert (listed(client, **old), listed(client, user_id=namespace)) == ([], ["Good morning."])


def test_a_batch_with_a_fault_changes_nothing(client, namespace):
    one, two = (add(client, text, user_id=namespace) for text in ("One.", "Two."))
    with pytest.raises(ValidationError, match="memory 2"):
        client.batch_update([{"memory_id": one, "text": "Uno."}, {"memory_id": two, "text": " "}])
    with pytest.raises(MemoryNotFoundError, match="memory 2"):
        client.batch_delete([{"memory_id": one}, {"memory_id": "unknown"}])
    assert listed(client, user_id=namespace) == ["One.", "Two."]
    client.batch_update([{"memory_id": one, "text": "Uno."}])
    client.batch_delete([{"memory_id": two}])
    assert listed(client, user_id=namespace) == ["Uno."]


def test_a_deletion_can_take_what_the_memory_superseded(client, server, namespace):
    id = add(client, "The rent is 900.", user_id=namespace)
    add(client, "The shed is green.", user_id=namespace)
    for rent in (950, 990):
        newer = {"namespace": namespace, "content": f"The rent is {rent}.", "supersedes": [id]}
        id = ok(server.http.post("/api/memories", json=newer))["id"]
    client.delete(id, delete_linked=True)
    assert listed(client, user_id=namespace) == ["The shed is green."]


def test_bad_calls_say_what_is_wrong_and_change_nothing(client, namespace):
    id, filters = add(client, "Kept.", user_id=namespace, agent_id="a"), {"user_id": namespace}
    for call, problem in [
        (lambda: client.add("Lost."), "nobody is named"),
        (lambda: client.add("Lost.", user_id="*"), "everybody"),
        (lambda: client.add("Lost.", user_id=namespace, filters={"user_id": "other"}), "twice"),
        (lambda: client.add("Lost.", user_id=namespace, timestamp="soon"), "not a time"),
        (lambda: client.add(["Lost."] * 1001, user_id=namespace), "in parts"),
        (lambda: client.search("kept"), "nobody is named"),
        (lambda: client.search("kept", filters=filters, top_k=0), "top_k"),
        (lambda: client.get_all(filters=filters, page=0), "from 1"),
        (lambda: client.update(id, timestamp=1741910400), "keeps the time"),
        (lambda: client.update(id, metadata={"agent_id": "b"}), "keeps its agent_id"),
        (lambda: client.delete_all(), "nobody is named"),
        (lambda: client.delete_all(user_id=""), "empty"),
        (lambda: client.delete_all(filters={"user_id": None}), "cannot be read"),
        (lambda: client.delete_all(user_id=namespace, session="r1"), "no argument"),
    ]:
        with pytest.raises(ValidationError, match=problem):
            call()
    with pytest.raises(MemoryNotFoundError, match="does not serve"):
        client.feedback(id, "POSITIVE")
    assert listed(client, **filters) == ["Kept."]


@pytest.mark.parametrize("slash", ["/", ""])
def test_the_older_routes(server, namespace, slash):
    def send(method, path, **parts):
        return ok(server.http.request(method, path + slash, **parts))

    user = {"user_id": namespace}
    (boat,) = send("POST", "/v1/memories", json=user | {"messages": "The boat is blue."})
    as_client_1 = {"output_format": "v1.1", "async_mode": True, "org_id": "o", "project_id": "p"}
    reply = send("POST", "/v1/memories", json=user | as_client_1 | {"messages": "The shed is green."})
    assert send("GET", f"/v1/event/{reply['event_id']}")["results"] == reply["results"]
    for found in [
        send("POST", "/v1/memories/search", json=user | {"query": "boat", "limit": 1}),
        send("POST", "/v2/memories/search", json={"filters": user, "query": "boat", "top_k": 1}),
        send("GET", "/v1/memories", params=user | {"query": "boat", "limit": 1}),
        send("GET", "/v1/memories", params=user)[1:],
        send("POST", "/v2/memories", json={"filters": user})[1:],
        send("POST", "/v2/memories", json=user, params={"page": 2, "page_size": 1})["results"],
    ]:
        assert [memory["id"] for memory in found] == [boat["id"]]
    first = send("GET", "/v1/memories", params=user | {"page": 1, "page_size": 1})
    second = ok(server.http.get(first["next"]))
    assert (texts(second), second["next"], first["previous"]) == (["The boat is blue."], None, None)
    assert ok(server.http.get(second["previous"])) == first
    deletion = send("DELETE", "/v1/memories", params=user)
    assert send("GET", f"/v1/event/{deletion['event_id']}")["status"] == "SUCCEEDED"
    assert server.texts(namespace) == []
