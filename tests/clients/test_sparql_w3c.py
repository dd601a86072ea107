"""The W3C's SPARQL 1.1 Protocol tests, read from their manifest."""

import io

import pytest
from harness import ROOT
from rdflib import Graph, Namespace
from rdflib.query import Result

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT, CNT = Namespace("http://www.w3.org/2011/http#"), Namespace("http://www.w3.org/2011/content#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
MANIFEST = Graph().parse(ROOT.parent / "shared/data/w3c-protocol/manifest.ttl")
CASES = {case.fragment: case for case in MANIFEST.items(next(MANIFEST.objects(None, MF.entries)))}

OUTSIDE, UPDATE = "needs outside graphs to be loaded", "needs an update to succeed"
EXCLUDED = {
    "query_dataset_default_graphs_get": OUTSIDE,
    "query_dataset_default_graphs_post": OUTSIDE,
    "query_dataset_named_graphs_get": OUTSIDE,
    "query_dataset_named_graphs_post": OUTSIDE,
    "query_dataset_full": OUTSIDE,
    "query_multiple_dataset": OUTSIDE,
    "update_dataset_default_graph": UPDATE,
    "update_dataset_default_graphs": UPDATE,
    "update_dataset_named_graphs": UPDATE,
    "update_dataset_full": UPDATE,
    "update_post_form": UPDATE,
    "update_post_direct": UPDATE,
    "update_base_uri": UPDATE,
}
RUN = [name for name in CASES if name not in EXCLUDED]
RESULT_TYPES = {"application/sparql-results+json", "application/sparql-results+xml"}
MEDIA_TYPES = {
    "boolean": RESULT_TYPES,
    "tabular": RESULT_TYPES | {"text/csv", "text/tab-separated-values"},
    "RDF": {"application/rdf+xml", "text/turtle", "application/n-triples"},
}


def value(subject, predicate):
    return MANIFEST.value(subject, predicate)


def send(server, request):
    listed, body = value(request, HT.headers), value(request, HT.body)
    fields = MANIFEST.items(listed) if listed else []
    return server.http.request(
        str(value(request, HT.methodName)),
        str(value(request, HT.absolutePath)),
        headers={str(value(field, HT.fieldName)): str(value(field, HT.fieldValue)) for field in fields},
        content=body and str(value(body, CNT.chars)).encode(value(body, CNT.characterEncoding)),
    )


@pytest.mark.parametrize("name", RUN)
def test_case(server, name):
    requests = list(MANIFEST.items(value(value(CASES[name], MF.action), HT.requests)))
    assert requests
    for request in requests:
        reply, expected = send(server, request), value(request, HT.resp)
        statuses = {status.fragment for status in MANIFEST.objects(expected, MF.expectedStatus)}
        assert f"StatusCode{reply.status_code // 100}xx" in statuses, reply.text
        if (form := value(expected, MF.expectedFormat)) is None:
            continue
        media_type = reply.headers["content-type"].split(";")[0]
        assert media_type in MEDIA_TYPES[str(form)]
        if str(form) == "RDF":
            Graph().parse(data=reply.text, format=media_type)
            continue
        result = Result.parse(io.BytesIO(reply.content), content_type=media_type)
        assert result.type == ("ASK" if str(form) == "boolean" else "SELECT")
        if (answer := value(expected, MF.expectedBoolean)) is not None:
            assert result.askAnswer is answer.toPython()


def test_every_case_is_run_or_excluded_for_a_true_reason():
    assert set(RUN) | set(EXCLUDED) == set(CASES)
    assert (len(RUN), len(EXCLUDED)) == (21, 13)
    for name, case in CASES.items():
        reason = OUTSIDE if value(case, UT.graphData) else UPDATE if name.startswith("update_") else None
        assert EXCLUDED.get(name) == reason, name
