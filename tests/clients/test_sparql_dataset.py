"""A query sees its own namespace, and nothing beyond it."""

import socket

import pytest
from harness import column

OWN, OTHER = "I keep the spare key in the shed.", "The safe is behind the painting."
OTHER_GRAPH = "urn:memlace:ns:dataset-other:graph"


@pytest.fixture(scope="module", autouse=True)
def memories(server):
    server.add("dataset-own", OWN)
    server.add("dataset-other", OTHER)


@pytest.mark.parametrize(
    "query, fields",
    [
        ("SELECT ?text { ?m schema:text ?text }", {}),
        ("SELECT ?text { GRAPH ?g { ?m schema:text ?text } }", {}),
        (f"SELECT ?text {{ GRAPH <{OTHER_GRAPH}> {{ ?m schema:text ?text }} }}", {}),
        (f"SELECT ?text FROM <{OTHER_GRAPH}> {{ ?m schema:text ?text }}", {}),
        (f"SELECT ?text FROM NAMED <{OTHER_GRAPH}> {{ GRAPH ?g {{ ?m schema:text ?text }} }}", {}),
        ("SELECT ?text { ?m schema:text ?text }", {"default-graph-uri": OTHER_GRAPH}),
        ("SELECT ?text { GRAPH ?g { ?m schema:text ?text } }", {"named-graph-uri": OTHER_GRAPH}),
    ],
)
def test_naming_another_graph_does_not_reach_it(server, query, fields):
    assert set(column(server.sparql("dataset-own", query, **fields), "text")) <= {OWN}
    # In the namespace that the graph belongs to, the same query works.
    assert column(server.sparql("dataset-other", query, **fields), "text") == [OTHER]


def test_no_query_calls_out(server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/sparql"
        refused = server.sparql("dataset-own", f"SELECT * {{ SERVICE <{url}> {{ ?s ?p ?o }} }}")
        assert refused.status_code == 400 and "SERVICE" in refused.text
        for query in [
            f"SELECT * {{ SERVICE SILENT <{url}> {{ ?s ?p ?o }} }}",
            f"SELECT * {{ VALUES ?at {{ <{url}> }} SERVICE ?at {{ ?s ?p ?o }} }}",
            f"ASK {{ FILTER EXISTS {{ SERVICE <{url}> {{ ?s ?p ?o }} }} }}",
            f"SELECT * FROM <{url}> {{ ?s ?p ?o }}",
            f"DESCRIBE <{url}>",
            f"LOAD <{url}>",
        ]:
            assert server.sparql("dataset-own", query).status_code in (200, 400)
        server.sparql("dataset-own", "ASK { ?s ?p ?o }", **{"default-graph-uri": url})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
