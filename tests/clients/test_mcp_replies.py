"""Replies are bounded, and their pages add up to the whole."""

import pytest

COUNT = 23
# A page is about 20,000 bytes.
LARGEST_REPLY = 25_000
HUGE = " ".join(f"Ledger {number}: {'é' * 150}." for number in range(200))


@pytest.fixture(scope="module")
def ids(server):
    return server.add("paged", *(f"Parcel {number} has arrived." for number in range(COUNT)))


@pytest.fixture(scope="module")
def huge(server):
    memory = {"namespace": "huge", "content": HUGE, "metadata": {"blob": "x" * 50_000}, "priority": "high"}
    return server.http.post("/api/memories", json=memory).raise_for_status().json()["id"]


def gathered(pages, field):
    assert len(pages) > 1
    return [item for page in pages for item in page[field]]


def test_listing_loses_and_repeats_nothing(connection, ids):
    agent = connection.within("paged")
    pages = agent.pages("get_all_memories", limit=5)
    listed = [memory["id"] for memory in gathered(pages, "memories")]
    assert sorted(listed) == sorted(ids)
    assert {page["total"] for page in pages} == {COUNT}
    assert [memory["id"] for memory in agent.call("get_all_memories", offset=20)["memories"]] == listed[20:]


def test_searching_loses_and_repeats_nothing(connection, ids):
    pages = connection.within("paged").pages("search_memory", query="Which parcel has arrived?", limit=5)
    assert sorted(hit["id"] for hit in gathered(pages, "results")) == sorted(ids)


def test_a_long_sparql_result_comes_in_pages(stdio, ids):
    query = "SELECT ?a ?b { [] schema:identifier ?a . [] schema:identifier ?b }"
    rows = gathered(stdio.within("paged").pages("sparql_query", query=query), "rows")
    pairs = [(row["a"], row["b"]) for row in rows if row["a"] in ids and row["b"] in ids]
    assert sorted(pairs) == sorted((a, b) for a in ids for b in ids)


def test_the_graph_comes_in_pages(stdio):
    teams = [f"Team {letter * 4}" for letter in "BCDFGHJ"]
    for team in teams:
        stdio.call("correct_graph", action="assert", subject=team, predicate="part_of", object="Acme Corp")
    pages = stdio.pages("get_knowledge_graph", limit=3)
    assert sorted(node["name"] for node in gathered(pages, "nodes")) == ["Acme Corp", *teams]
    assert sorted(edge["from"] for edge in gathered(pages, "edges")) == teams


def test_a_huge_memory_makes_no_huge_reply(connection, huge):
    calls = {
        "search_memory": {"query": "ledger"},
        "get_all_memories": {},
        "get_memory": {"memory_id": huge},
        "get_context": {"query": "ledger", "max_tokens": 1_000_000},
        "sparql_query": {"query": "SELECT ?text { ?memory schema:text ?text }"},
    }
    for tool, arguments in calls.items():
        result = connection.within("huge").result(tool, **arguments)
        text = result.content[0].text
        assert not result.is_error and "Ledger" in text, tool
        assert len(text.encode()) < LARGEST_REPLY, tool
        assert '"vector"' not in text and '"embedding"' not in text, tool


def test_a_huge_memory_can_be_read_whole(connection, huge):
    pages = connection.within("huge").pages("get_memory", memory_id=huge)
    assert len(pages) > 1
    assert "".join(page["content"] for page in pages) == HUGE


def test_an_error_does_not_repeat_a_huge_argument(stdio):
    assert len(stdio.error("get_facts", entity="Z" * 50_000)) < LARGEST_REPLY
    assert len(stdio.error("get_facts", **{"z" * 50_000: 1})) < LARGEST_REPLY


def test_one_wide_row_makes_no_huge_reply(stdio):
    binds = " ".join(f"BIND(?v0 AS ?v{number})" for number in range(1, 30))
    result = stdio.result("sparql_query", query=f'SELECT * {{ BIND("{"a" * 1900}" AS ?v0) {binds} }}')
    assert len(result.content[0].text) < LARGEST_REPLY
