"""The analyst's guide runs as it is written, and the analyses agree with NetworkX."""

import csv
import io
import os
import random
import re
import subprocess
from pathlib import Path

import networkx as nx
import pytest
from harness import DEADLINE, MEMLACE, ROOT, ok

GUIDE = (ROOT / "docs/guides/investigating.md").read_text()
NAMESPACE = "network"


def test_the_guide(server, tmp_path):
    folder = str(Path(MEMLACE).parent)
    env = server.store.env | {"PATH": folder + os.pathsep + os.environ["PATH"], "MEMLACE_PATH": str(server.store.path)}
    steps = re.findall(r"^\$ (.*)\n((?:[^$`\n].*\n)*)", GUIDE, re.MULTILINE)
    assert len(steps) > 15
    for command, expected in steps[1:]:
        script = f"{steps[0][0]}; {command.replace('/tmp/', f'{tmp_path}/')}"
        options = {"cwd": ROOT / "datasets/case", "env": env, "timeout": DEADLINE}
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        for line in expected.splitlines():
            assert " ".join(line.removesuffix("…").split()) in " ".join(done.stdout.split()), command

    graph = nx.read_graphml(tmp_path / "case.graphml")
    assert "user" not in dict(graph.nodes(data="label")).values()
    edges = {edge["label"]: edge for _, _, edge in graph.edges(data=True) if edge["status"] == "ended"}
    assert edges["married_to"]["valid_to"].startswith("2019-08-01")
    assert edges["married_to"]["dates"] == "2014-06-16 | 2019-09-02"
    assert edges["works_for"]["disputed"] is True and "his lawyer said" in edges["works_for"]["dispute"]
    ids = {row["id:ID"] for row in csv.DictReader(io.StringIO((tmp_path / "nodes.csv").read_text()))}
    rows = list(csv.DictReader(io.StringIO((tmp_path / "edges.csv").read_text())))
    assert len(rows) == graph.number_of_edges() and all({row[":START_ID"], row[":END_ID"]} <= ids for row in rows)


@pytest.fixture(scope="module")
def network(server):
    """Four groups with a few links between them. A tenth of the links end in 2022, and some begin in 2023."""
    truth, chance = nx.planted_partition_graph(4, 15, 0.5, 0.01, seed=3), random.Random(3)
    for ends in truth.edges:
        fact = {"namespace": NAMESPACE, "predicate": "funds", "at": chance.choice(["2020-01-01"] * 5 + ["2023-01-01"])}
        fact["subject"], fact["object"] = (f"Firm {chr(65 + end // 15)}{chr(97 + end % 15)}x" for end in ends)
        ok(server.http.post("/api/facts/assert", json=fact))
        if fact["at"] < "2022" and chance.random() < 0.1:
            ok(server.http.post("/api/facts/retract", json=fact | {"at": "2022-01-01"}))

    def exported(**when):
        reply = server.http.get("/api/export", params={"namespace": NAMESPACE, "format": "graphml", **when})
        return nx.Graph(list(nx.parse_graphml(reply.text).edges()))

    assert exported(ever=True).number_of_edges() == truth.number_of_edges() > exported().number_of_edges()
    return exported


def analyze(server, what, **arguments):
    return ok(server.http.get(f"/api/analyze/{what}", params={"namespace": NAMESPACE, "limit": 1000, **arguments}))


def pagerank(graph):
    """`nx.pagerank` needs SciPy, and this is NetworkX's own plain form of it."""
    return nx.algorithms.link_analysis.pagerank_alg._pagerank_python(graph, tol=1e-12, max_iter=500)


@pytest.mark.parametrize("when", [{}, {"ever": True}, {"as_of": "2021-01-01"}], ids=str)
@pytest.mark.parametrize(
    "by, measure",
    [("pagerank", pagerank), ("degree", nx.degree_centrality), ("betweenness", nx.betweenness_centrality)],
)
def test_centrality(server, network, when, by, measure):
    found = analyze(server, "central", by=by, **when)["entities"]
    assert {it["id"]: it["score"] for it in found} == pytest.approx(measure(network(**when)), abs=1e-8)
    assert [it["score"] for it in found] == sorted((it["score"] for it in found), reverse=True)


def test_clusters(server, network):
    found, graph = analyze(server, "clusters"), network()
    groups = {frozenset(it["id"] for it in cluster["entities"]) for cluster in found["clusters"]}
    assert groups == set(map(frozenset, nx.community.louvain_communities(graph, seed=1)))
    assert found["modularity"] == pytest.approx(nx.community.modularity(graph, groups))


def test_changes(server, network):
    found = analyze(server, "changes", **{"from": "2021-01-01", "to": "2024-01-01"})
    before, after = ({frozenset(ends) for ends in network(as_of=day).edges} for day in ("2021-01-01", "2024-01-01"))
    began, ended = (
        {frozenset((it["subject_id"], it["object_id"])) for it in found[kind]} for kind in ("began", "ended")
    )
    assert began and ended and (began, ended) == (after - before, before - after)
    events = ok(server.http.get("/api/timeline", params={"namespace": NAMESPACE, "since": "2021-01-01"}))["events"]
    assert [it["event"] for it in events] == ["ended"] * len(ended) + ["began"] * len(began)
