"""Loads the exports that tests/exports.rs wrote, with parsers that are not ours."""

import csv
import sys
from pathlib import Path

import networkx
import pydot
import rdflib

folder, awkward_name, ontology = Path(sys.argv[1]), sys.argv[2], sys.argv[3]


def quads(extension, syntax):
    dataset = rdflib.Dataset()
    dataset.parse(folder / f"graph.{extension}", format=syntax)
    return set(dataset.quads())


def triples(extension, syntax):
    return {quad[:3] for quad in quads(extension, syntax)}


def rows(name):
    with open(folder / name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


expected = triples("nt", "nt")
assert rdflib.Literal(awkward_name) in {value for _, _, value in expected}
for extension, syntax in [("ttl", "turtle"), ("nq", "nquads"), ("trig", "trig"), ("jsonld", "json-ld")]:
    assert triples(extension, syntax) == expected, extension
for extension, syntax in [("nq", "nquads"), ("trig", "trig")]:
    assert {str(quad[3]) for quad in quads(extension, syntax)} == {"urn:memlace:ns:default:graph"}
# XML cannot hold U+0001.
in_xml = {(s, p, rdflib.Literal(o.replace("\x01", "\ufffd")) if "\x01" in o else o) for s, p, o in expected}
assert triples("rdf", "xml") == in_xml
assert len(rdflib.Graph().parse(ontology)) > 100

graph = networkx.read_graphml(folder / "graph.graphml")
names = dict(graph.nodes(data="name"))
facts = {(names[start], kind, names[end]) for start, end, kind in graph.edges(data="type")}
assert facts == {("Maren Holt", "works_for", awkward_name), (awkward_name, "located_in", "Tallinn")}, facts
assert "1990-05-17" in dict(graph.nodes(data="born_on")).values()

[drawing] = pydot.graph_from_dot_file(folder / "graph.dot", encoding="utf-8")
assert {(edge.get_source(), edge.get_destination()) for edge in drawing.get_edges()} == set(graph.edges())

assert {row["name"] for row in rows("nodes-csv")} == {"Maren Holt", "Tallinn", "'" + awkward_name}
assert {(row[":START_ID"], row[":END_ID"]) for row in rows("edges-csv")} == set(graph.edges())
