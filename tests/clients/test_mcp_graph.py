"""Reading and correcting the graph over MCP."""

import pytest
from harness import triples

WORKS, LOCATED = ("Ada Okafor", "works_for", "Acme Corp"), ("Acme Corp", "located_in", "Lisbon")


@pytest.fixture(scope="module")
def story(server):
    server.add("mcp-graph", "Ada Okafor works for Acme Corp.", "Acme Corp is based in Lisbon.")
    return "mcp-graph"


@pytest.fixture
def reader(connection, story):
    return connection.within(story)


def links(edges):
    return [(edge["from"], edge["type"], edge["to"]) for edge in edges]


def test_extraction_stores_nothing(agent):
    found = agent.call("extract_entities", text="Ada Okafor works for Acme Corp. She uses PostgreSQL.")
    assert (found["people"], found["organizations"]) == (["Ada Okafor"], ["Acme Corp"])
    assert (found["technologies"], found["projects"]) == (["PostgreSQL"], [])
    assert "Ada Okafor --[WORKS_FOR]--> Acme Corp" in found["relationships"]
    assert 0 < len(found["keywords"]) <= 10
    assert agent.texts() == []


def test_the_graph_is_filtered_by_r3s_arguments(reader):
    def names(**filters):
        return {node["name"] for node in reader.call("get_knowledge_graph", **filters)["nodes"]}

    assert set(links(reader.call("get_knowledge_graph")["edges"])) == {WORKS, LOCATED}
    assert names() == {"Ada Okafor", "Acme Corp", "Lisbon"}
    assert names(entity_type="people") == {"Ada Okafor"}
    assert names(entity_name="lisb") == {"Lisbon"}
    assert names(limit=1) == {"Acme Corp"}
    assert links(reader.call("get_knowledge_graph", relationship_type="WORKS_FOR")["edges"]) == [WORKS]


def test_connections_are_found_either_way(reader):
    def paths(**arguments):
        reply = reader.call("find_connections", **arguments)
        assert reply["paths_found"] == len(reply["paths"])
        return [links(path) for path in reply["paths"]]

    assert paths(from_entity="Ada Okafor", to_entity="Lisbon") == [[WORKS, LOCATED]]
    assert paths(from_entity="lisbon", to_entity="ada okafor") == [[LOCATED, WORKS]]
    assert paths(from_entity="Ada Okafor", to_entity="Lisbon", max_depth=1) == []
    assert paths(from_entity="Ada Okafor", to_entity="any", max_depth=1) == [[WORKS]]


def test_sparql_gives_rows_a_boolean_or_triples(reader):
    select = "SELECT ?city { [] schema:worksFor/schema:location/rdfs:label ?city }"
    assert reader.call("sparql_query", query=select)["rows"] == [{"city": "Lisbon"}]
    assert reader.call("sparql_query", query="ASK { ?a schema:spouse ?b }") == {"boolean": False}
    assert len(reader.call("sparql_query", query="CONSTRUCT WHERE { ?a schema:worksFor ?b }")["triples"]) == 1
    assert "facts assert" in reader.error("sparql_query", query="DELETE WHERE { ?s ?p ?o }")


def test_facts_are_asserted_retracted_and_merged(agent):
    def facts(**arguments):
        return triples(agent.call("get_facts", **arguments)["facts"])

    fact = {"subject": "Ada Okafor", "predicate": "works_for", "object": "Acme Corp"}
    agent.call("correct_graph", action="assert", at="2024-01-01", **fact)
    assert facts() == {WORKS}
    agent.call("correct_graph", action="retract", at="2025-01-01", **fact)
    assert facts() == set()
    assert facts(as_of="2024-06-01") == facts(all=True) == {WORKS}

    agent.call("correct_graph", action="assert", subject="Countess", predicate="lives_in", object="Lisbon")
    merged = agent.call("correct_graph", action="merge", subject="Countess", object="Ada Okafor")["entity"]
    assert merged["name"] == "Ada Okafor"
    assert facts(entity="Countess") == {("Ada Okafor", "lives_in", "Lisbon")}
