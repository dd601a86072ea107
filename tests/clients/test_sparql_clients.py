"""The SPARQL endpoint, as SPARQLWrapper and rdflib use it."""

import io

import pytest
import SPARQLWrapper as wrapper
from harness import DEADLINE, column
from rdflib import RDF, RDFS, Dataset, Graph, Literal, Namespace, URIRef
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from rdflib.query import Result
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed

NAMESPACE = "sparql-clients"
SCHEMA, SD = Namespace("https://schema.org/"), Namespace("http://www.w3.org/ns/sparql-service-description#")
STAFF = "SELECT ?name ?employer { [] rdfs:label ?name ; schema:worksFor/rdfs:label ?employer }"
LABELS = "CONSTRUCT { ?person rdfs:label ?name } { ?person rdfs:label ?name ; schema:worksFor [] }"


@pytest.fixture(scope="module")
def endpoint(server):
    memory = {"namespace": NAMESPACE, "content": "Zoë Okafor works for Acme Corp.", "created_at": "2024-03-01"}
    server.http.post("/api/memories", json=memory).raise_for_status()
    return f"{server.url}/sparql/{NAMESPACE}"


def ask(endpoint, query, form=wrapper.JSON, method=wrapper.GET, encoding=wrapper.URLENCODED):
    client = wrapper.SPARQLWrapper(endpoint, returnFormat=form)
    client.setTimeout(DEADLINE)
    client.setQuery(query)
    client.setMethod(method)
    client.setRequestMethod(encoding)
    return client.query()


@pytest.mark.parametrize("form", [wrapper.JSON, wrapper.XML, wrapper.CSV, wrapper.TSV])
@pytest.mark.parametrize(
    "way", [(wrapper.GET, wrapper.URLENCODED), (wrapper.POST, wrapper.URLENCODED), (wrapper.POST, wrapper.POSTDIRECTLY)]
)
def test_select_in_every_way_and_format(endpoint, way, form):
    reply = ask(endpoint, STAFF, form, *way)
    media_type = reply.info()["content-type"].split(";")[0]
    assert media_type.endswith("tab-separated-values" if form == wrapper.TSV else form)
    rows = Result.parse(io.BytesIO(reply.response.read()), format=form)
    assert [tuple(map(str, row)) for row in rows] == [("Zoë Okafor", "Acme Corp")]


def test_ask(endpoint):
    assert ask(endpoint, 'ASK { [] rdfs:label "Zoë Okafor" }').convert()["boolean"] is True
    assert ask(endpoint, "ASK { [] schema:spouse [] }").convert()["boolean"] is False


@pytest.mark.parametrize("form", [wrapper.XML, wrapper.RDFXML, wrapper.JSONLD, wrapper.TURTLE, wrapper.N3])
def test_construct_with_sparqlwrapper(endpoint, form):
    converted = ask(endpoint, LABELS, form).convert()
    graph = Graph().parse(data=converted, format="turtle") if isinstance(converted, bytes) else converted
    assert list(graph.objects()) == [Literal("Zoë Okafor")]


@pytest.mark.parametrize("subtype", ["n-triples", "n-quads", "trig", "rdf+xml", "ld+json"])
def test_construct_in_each_rdf_format(server, endpoint, subtype):
    media_type = f"application/{subtype}"
    reply = server.http.get(endpoint, params={"query": LABELS}, headers={"Accept": media_type})
    assert reply.headers["content-type"].startswith(media_type)
    dataset = Dataset()
    dataset.parse(data=reply.text, format=media_type)
    assert [quad[2] for quad in dataset.quads()] == [Literal("Zoë Okafor")]


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflib_uses_the_endpoint_as_a_graph(endpoint, method):
    graph = Graph(SPARQLStore(endpoint, method=method))
    [person] = graph.subjects(RDF.type, SCHEMA.Person)
    assert graph.value(graph.value(person, SCHEMA.worksFor), RDFS.label) == Literal("Acme Corp")
    assert [str(row.name) for row in graph.query(STAFF)] == ["Zoë Okafor"]
    assert len(graph) > 5


def test_rdflib_queries_the_default_graph_of_a_dataset(endpoint):
    assert [str(row.name) for row in Dataset(SPARQLStore(endpoint)).query(STAFF)] == ["Zoë Okafor"]


def test_the_url_chooses_the_namespace_and_the_time(server, endpoint):
    assert column(server.http.get("/sparql", params={"query": STAFF, "namespace": NAMESPACE}), "name") == ["Zoë Okafor"]
    assert column(server.http.get("/sparql", params={"query": STAFF}), "name") == []
    assert column(server.sparql(NAMESPACE, STAFF, as_of="2023-01-01"), "name") == []


def test_the_service_describes_itself(endpoint):
    graph = Graph().parse(endpoint)
    [service] = graph.subjects(RDF.type, SD.Service)
    assert graph.value(service, SD.endpoint) == URIRef(endpoint)
    assert list(graph.objects(service, SD.supportedLanguage)) == [SD.SPARQL11Query]
    assert URIRef("http://www.w3.org/ns/formats/SPARQL_Results_CSV") in graph.objects(service, SD.resultFormat)


@pytest.mark.parametrize(
    "accept, media_type",
    [
        ("text/csv;q=0.2, application/sparql-results+xml;q=0.9", "application/sparql-results+xml"),
        ("image/png, text/csv;q=0.1", "text/csv"),
        ("*/*, text/csv", "text/csv"),
        ("*/*", "application/sparql-results+json"),
    ],
)
def test_the_best_acceptable_format_is_chosen(server, endpoint, accept, media_type):
    reply = server.http.get(endpoint, params={"query": STAFF}, headers={"Accept": accept})
    assert reply.headers["content-type"].startswith(media_type)


@pytest.mark.parametrize("query, accept", [(STAFF, "image/png"), (STAFF, "text/turtle"), (LABELS, "text/csv")])
def test_no_acceptable_format(server, endpoint, query, accept):
    assert server.http.get(endpoint, params={"query": query}, headers={"Accept": accept}).status_code == 406


@pytest.mark.parametrize("encoding", [wrapper.URLENCODED, wrapper.POSTDIRECTLY])
def test_an_update_is_refused_with_the_remedy(server, endpoint, encoding):
    with pytest.raises(QueryBadFormed, match="facts assert"):
        ask(endpoint, "DELETE WHERE { ?s ?p ?o }", method=wrapper.POST, encoding=encoding)
    assert column(server.sparql(NAMESPACE, STAFF), "name") == ["Zoë Okafor"]
