"""What an application with many users needs of REST: filtered lists, sessions, and signs of what the server does."""

from harness import ok, wait_until
from prometheus_client.parser import text_string_to_metric_families

SAID = [
    {"content": "Ada Okafor lives in Porto.", "session": "a", "tags": ["home"], "created_at": "2020-01-01"},
    {"content": "Ada Okafor works at Globex.", "session": "b", "tags": ["work"], "created_at": "2021-01-01"},
    {"content": "The shed is green.", "metadata": {"from": "chat"}, "created_at": "2022-01-01"},
]


def fill(server, namespace):
    added = ok(server.http.post("/api/batch", json={"namespace": namespace, "memories": SAID}))["added"]
    return [memory["id"] for memory in added]


def test_a_list_takes_the_filters_of_a_search_and_gives_a_total(server, namespace):
    ids = fill(server, namespace)

    def get(**query):
        return server.http.get("/api/memories", params={"namespace": namespace, **query})

    for query, total, shown in [
        ({"limit": 1, "offset": 1}, 3, [1]),
        ({"entities": "Ada", "limit": 1}, 2, [1]),
        ({"tags": ["home", "work"], "exclude_sessions": "b"}, 1, [0]),
        ({"sessions": ["a", "b"], "since": "2020-06-01"}, 1, [1]),
        ({"metadata": '{"from": "chat"}'}, 1, [2]),
        ({"entity_type": "organization"}, 1, [1]),
        ({"pattern": "?entity rdfs:label 'Porto'"}, 1, [0]),
        ({"as_of": "2021-01-01", "limit": 0}, 2, []),
    ]:
        listed = ok(get(**query))
        assert (listed["total"], [it["id"] for it in listed["memories"]]) == (total, [ids[n] for n in shown]), query
    assert [get(**query).status_code for query in ({"query": "Ada"}, {"limit": [1, 2]})] == [400, 400]


def test_search_and_context_take_a_query_and_sessions_alike(server, namespace):
    ids = fill(server, namespace)

    def post(route, **body):
        return server.http.post(f"/api/{route}", json={"namespace": namespace, **body})

    search = {"query": "Ada Okafor", "sessions": ["b"]}
    assert [hit["id"] for hit in ok(post("search", **search))["results"]] == [ids[1]]
    found = server.store.json("--namespace", namespace, "search", "Ada", "--session", "a")["results"]
    assert [hit["id"] for hit in found] == [ids[0]]
    context = ok(post("context", **search))
    assert context == ok(post("context", search=search)) and context["memories"] == [ids[1]]
    assert "Porto" not in context["text"]
    assert [post("context", **body).status_code for body in ({"tags": ["home"]}, search | {"search": search})] == [
        400
    ] * 2


def test_pending_work_shows_and_errors_and_deletions_are_logged_without_text(store, namespace):
    # With no models to be had, a deferred write stays in the backlog.
    store.env |= {"HF_HUB_CACHE": str(store.folder / "no models"), "HF_HUB_OFFLINE": "1"}
    with store.serve() as server:

        def pending():
            families = text_string_to_metric_families(server.http.get("/metrics").text)
            gauges = {family.name: family.samples[0].value for family in families}
            stats = [ok(server.http.get("/api/stats", params={"namespace": it})) for it in (namespace, "other")]
            assert (stats[1]["backlog"], stats[1]["erasure_due"]) == (0, False)
            assert gauges["memlace_ingest_backlog"] == stats[0]["backlog"]
            assert gauges["memlace_erasure_due"] == stats[0]["erasure_due"]
            return stats[0]["backlog"], stats[0]["erasure_due"]

        assert pending() == (0, False)
        body = {"namespace": namespace, "memories": SAID}
        ids = [it["id"] for it in ok(server.http.post("/api/batch?defer=true", json=body))["added"]]
        assert pending() == (3, False)
        ok(server.http.delete(f"/api/memories/{ids[0]}"))
        assert pending() == (2, True)
        assert server.http.get("/api/entities/Zebulon").status_code == 404
        assert server.http.post("/api/memories", json={"content": "Zebulon sails."}).status_code == 503
        store.json("vacuum")
        wait_until(lambda: pending() == (2, False), "the erasure is done")
    log = (store.folder / "serve.log").read_text()
    for line in (
        "deleted count=1 reason=Forgotten",
        "route=/api/entities/{entity} status=404",
        "operation=add error=Model",
    ):
        assert line in log
    assert not [text for text in ("Ada", "Zebulon", namespace, ids[0]) if text in log]
