"""The REST routes do what their OpenAPI document says."""

import json

import pytest
from examples import operations, rest_examples, send
from harness import ok, triples, wait_until
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families
from rdflib import Dataset, Literal

ADA = "Ada Okafor works for Acme Corp."


@pytest.fixture(scope="module")
def document(server):
    return ok(server.http.get("/openapi.json"))


def check(document, schema, value):
    Draft202012Validator({**schema, "components": document["components"]}).validate(value)


def test_the_document_is_valid(document):
    validate(document)


def test_every_operation_works_as_documented(server, document, namespace):
    [id] = server.add(namespace, ADA)
    examples, documented, replies = rest_examples(id, "Ada Okafor"), operations(server), {}
    assert set(examples) == set(documented)
    for name, example in examples.items():
        operation = documented[name]
        assert set(example.get("params", {})) <= {parameter["name"] for parameter in operation["parameters"]}
        if "json" in example:
            check(document, operation["requestBody"]["content"]["application/json"]["schema"], example["json"])
        reply = send(server, operation, example, namespace)
        assert reply.status_code == 200, (name, reply.text)
        if content := operation["responses"]["200"]["content"].get("application/json"):
            check(document, content["schema"], reply.json())
        replies[name] = reply.json() if content else reply.text

    firsts = [replies["list"]["memories"][0], replies["search"]["results"][0], replies["find"]["result"]]
    assert {(memory["id"], memory["content"]) for memory in [*firsts, replies["get"]]} == {(id, ADA)}
    assert "Acme Corp" in replies["context"]["text"]
    assert triples(replies["extract"]["relations"]) == {("Ravi Menon", "works_for", "Globex")}
    assert triples(replies["facts"]["facts"]) == {("Ada Okafor", "works_for", "Acme Corp")}
    assert replies["find_connections"]["paths"] == [replies["knowledge_graph"]["edges"]]
    assert replies["entity"]["type"] == "person" and replies["timeline"]["events"]
    assert {"name": namespace, "memories": 1} in replies["namespaces"]["namespaces"]
    assert (replies["stats"]["memories"], replies["stats"]["facts"]) == (1, 1)
    exported = Dataset()
    exported.parse(data=replies["export"], format="nquads")
    assert Literal(ADA) in {quad[2] for quad in exported.quads()}
    assert len(replies["deduplicate"]["groups"]) == replies["import"]["imported"] == 1
    assert [version["tags"] for version in replies["history"]["versions"]] == [[], ["edited"]]
    assert [fact["status"] for fact in replies["assert_fact"]["facts"]] == ["holds"]
    assert [fact["status"] for fact in replies["retract_fact"]["facts"]] == ["ended"]
    assert replies["change_entity"]["name"] == "Countess"
    assert (replies["redact"]["removed"], replies["redact"]["tags"], replies["prune"]) == (1, [], {"deleted": 0})
    assert replies["forget"] == replies["delete"] == {"deleted": 1}
    assert server.texts(namespace) == ["The shed is green."]


def test_required_parameters_are_documented_as_required(server):
    for name, operation in operations(server).items():
        if operation["method"] == "GET" and not any(parameter["required"] for parameter in operation["parameters"]):
            reply = server.http.get(operation["path"])
            assert reply.status_code == 200, (name, reply.text)


def test_an_export_can_be_imported(server, namespace):
    server.add(namespace, ADA)
    export = server.http.get("/api/export", params={"namespace": namespace})
    assert json.loads(export.text)["content"] == ADA
    assert ok(server.http.post(f"/api/import?namespace={namespace}-copy", content=export.content))["imported"] == 1
    assert server.texts(f"{namespace}-copy") == [ADA]


JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    "method, path, options, status, word",
    [
        ("POST", "/api/search", {"json": {"query": "tea", "tagz": ["a"]}}, 400, "tagz"),
        ("GET", "/api/memories?limmit=3", {}, 400, "limmit"),
        ("GET", "/api/memories?limit=many", {}, 400, "limit"),
        ("GET", "/api/facts?as_of=whenever", {}, 400, "whenever"),
        ("POST", "/api/memories", {"json": {"content": " "}}, 400, "empty"),
        ("POST", "/api/memories", {"content": "{", "headers": JSON}, 400, "JSON"),
        ("GET", "/api/memories/m_absent", {}, 404, "m_absent"),
        ("GET", "/api/entities/Nobody", {}, 404, "Nobody"),
        ("GET", "/api/nothing", {}, 404, "openapi.json"),
        ("PUT", "/api/memories", {}, 405, "openapi.json"),
        ("POST", "/api/memories", {"data": {"content": "tea"}}, 415, "application/json"),
    ],
)
def test_errors_name_their_cause(server, document, method, path, options, status, word):
    reply = server.http.request(method, path, **options)
    assert reply.status_code == status
    check(document, {"$ref": "#/components/schemas/Error"}, reply.json())
    assert word in reply.json()["error"]["message"]


@pytest.mark.parametrize("path", ["/api/memories", "/api/import", "/sparql"])
def test_an_oversized_body_is_refused(server, limits, path):
    limits(request_bytes=65_536)
    reply = server.http.post(path, json={"content": "x" * 65_536})
    assert reply.status_code == 413 and "request_bytes" in reply.text


def test_health(server):
    assert ok(server.http.get("/health")) == {"status": "ok"}


def test_metrics_count_requests_and_memories(server, namespace):
    def read():
        text = server.http.get("/metrics").raise_for_status().text
        assert namespace not in text
        families = text_string_to_metric_families(text)
        samples = (sample for family in families for sample in family.samples)
        return {(sample.name, *sorted(sample.labels.values())): sample.value for sample in samples}

    before = read()
    server.add(namespace, ADA)
    server.sparql(namespace, "ASK {}")
    server.http.get(f"/{namespace}")
    after = read()
    for key in [
        ("memlace_memories",),
        ("memlace_namespaces",),
        ("memlace_http_requests_total", "/api/batch", "200"),
        ("memlace_http_request_duration_seconds_count", "/api/batch"),
    ]:
        assert after[key] == before.get(key, 0) + 1, key


def test_each_route_that_stores_can_defer(server, namespace):
    def post(path, **options):
        return ok(server.http.post(path, params={"namespace": namespace, "defer": "true"}, **options))

    assert post("/api/memories", json={"content": ADA})["deferred"]
    [added] = post("/api/batch", json={"memories": [{"content": "DB_PASSWORD=hunter2", "project": "mill"}]})["added"]
    assert added["deferred"] and "secret" in added["warning"]
    assert post("/api/import", content=b'{"content": "Bram Oort lives in Porto."}')["imported"] == 1
    assert "`defer`" in server.http.post("/api/memories", json={"content": ADA, "defer": "soon"}).text
    wait_until(
        lambda: ok(server.http.get("/api/stats", params={"namespace": namespace}))["backlog"] == 0, "all is read"
    )
    assert ok(server.http.post("/api/forget", json={"namespace": namespace, "project": "mill"}))["deleted"] == 1
