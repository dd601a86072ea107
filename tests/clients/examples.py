"""A valid call of every REST operation and MCP tool. Tests check these against what the server lists."""

import json
from urllib.parse import quote

from harness import bearer
from mem0_stand_in import KEY

FACT = {"predicate": "lives_in", "object": "Porto"}
# A correction, and its id, which is a digest of it.
SHED = {"correction": {"action": "declare", "entity": {"key": "shed", "name": "Shed", "type": "thing"}}}
SHED_ID = "c_5dd1ba9dfa7034ec"
REST_WRITES = {"add", "add_batch", "edit", "delete", "forget", "deduplicate", "import", "redact", "prune"}
REST_WRITES |= {"assert_fact", "retract_fact", "change_entity", "undo"}


def rest_examples(id, person):
    """By operation id, in an order in which all succeed, for a namespace with this memory about this person."""
    return {
        "list": {"params": {"limit": 5}},
        "get": {"path": id},
        "search": {"json": {"query": person, "explain": True}},
        "find": {"json": {"query": person}},
        "ask": {"json": {"query": person}},
        "context": {"json": {"search": {"query": person}, "max_tokens": 300}},
        "extract": {"json": {"text": "Ravi Menon joined Globex in March 2024."}},
        "facts": {"params": {"entity": person, "all": True}},
        "knowledge_graph": {},
        "find_connections": {"params": {"from": person}},
        "entity": {"path": person},
        "timeline": {"path": person},
        "events": {},
        "central": {"params": {"by": "betweenness"}},
        "clusters": {},
        "changes": {"params": {"from": "2000-01-01"}},
        "namespaces": {},
        "stats": {},
        "cache_stats": {},
        "warm": {"json": {}},
        "export": {"params": {"format": "nquads"}},
        "add": {"json": {"content": "Ravi Menon works for Globex.", "tags": ["new"]}},
        "add_batch": {"json": {"memories": [{"content": "Ravi Menon works at Globex.", "tags": ["new"]}]}},
        "import": {"content": "\n".join(map(json.dumps, [{"id": "imported", "content": "The shed is green."}, SHED]))},
        "review": {},
        "revision": {},
        "corrections": {},
        "undo": {"path": SHED_ID},
        "deduplicate": {"json": {"merge": True}},
        "edit": {"path": id, "json": {"tags": ["edited"]}},
        "history": {"path": id},
        "redact": {"path": id, "json": {"remove": "edited"}},
        "prune": {"json": {}},
        "assert_fact": {"json": {"subject": person, **FACT, "at": "2024-01-01"}},
        "retract_fact": {"json": {"subject": person, **FACT}},
        "change_entity": {"path": person, "json": {"rename": "Countess"}},
        "forget": {"json": {"tag": "new"}},
        "delete": {"path": id},
    }


def tool_examples(id, person):
    """The same for MCP. The tools that write are given arguments that make them write."""
    return {
        "get_memory": {"memory_id": id},
        "get_all_memories": {},
        "search_memory": {"query": person},
        "ask_memory": {"question": person},
        "get_context": {},
        "get_facts": {"entity": person},
        "get_knowledge_graph": {},
        "find_connections": {"from_entity": person},
        "analyze_graph": {"analysis": "timeline"},
        "sparql_query": {"query": "SELECT ?o { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"},
        "extract_entities": {"text": "Ravi Menon works for Globex."},
        "list_namespaces": {},
        "cache_stats": {},
        "optimize_cache": {},
        "sync_status": {},
        "add_memory": {"content": "Ravi Menon works for Globex.", "tags": ["new"]},
        "import_memories": {"source": "mem0_api", "api_key": KEY},
        "deduplicate_memories": {"dry_run": False},
        "update_memory": {"memory_id": id, "tags": ["edited"]},
        "redact_memory": {"memory_id": id, "remove": "edited"},
        "prune_memories": {},
        "correct_graph": {"action": "assert", "subject": person, **FACT},
        "forget_memories": {"tag": "new"},
        "delete_memory": {"memory_id": id},
    }


def operations(server):
    """The documented operations by id, each with its method and path."""
    paths = server.http.get("/openapi.json").json()["paths"]
    return {
        operation["operationId"]: {"method": method.upper(), "path": path, **operation}
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


def send(server, operation, example, namespace=None, token=None):
    subject = quote(example.get("path", ""))
    return server.http.request(
        operation["method"],
        operation["path"].format(id=subject, entity=subject),
        params=example.get("params", {}) | ({"namespace": namespace} if namespace else {}),
        json=example.get("json"),
        content=example.get("content"),
        headers=bearer(token),
    )
