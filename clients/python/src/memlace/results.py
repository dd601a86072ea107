"""Replies that can also be had as a DataFrame or a graph. Each conversion needs the extra of its name."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from datetime import date, datetime
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .schema import Fact, Link

if TYPE_CHECKING:
    import networkx
    import pandas
    import rdflib

XSD = "http://www.w3.org/2001/XMLSchema#"
READERS: dict[str, Any] = {
    f"{XSD}integer": int,
    f"{XSD}decimal": float,
    f"{XSD}double": float,
    f"{XSD}float": float,
    f"{XSD}boolean": lambda text: text in ("true", "1"),
    f"{XSD}date": date.fromisoformat,
    f"{XSD}dateTime": datetime.fromisoformat,
}


def _extra(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f"this needs {name}; install it with `pip install {name}`") from error


def _graph(edges: Iterable[tuple[tuple[str, str], tuple[str, str], Any]]) -> networkx.MultiDiGraph:
    """Each end is an id and a name. Two entities may have one name, so the id is the node."""
    graph = _extra("networkx").MultiDiGraph()
    for start, end, attributes in edges:
        graph.add_nodes_from((id, {"name": name}) for id, name in (start, end))
        graph.add_edges_from([(start[0], end[0], dict(attributes))])
    return graph


class Facts(list[Fact]):
    def to_pandas(self) -> pandas.DataFrame:
        return _extra("pandas").DataFrame(self, columns=list(Fact.__annotations__))

    def to_networkx(self) -> networkx.MultiDiGraph:
        def object_id(fact: Fact) -> str:
            # Facts that have an equal value are not connected by it.
            return fact["object_id"] or f"{fact['subject_id']} {fact['predicate']} {fact['object']}"

        return _graph(((it["subject_id"], it["subject"]), (object_id(it), it["object"]), it) for it in self)


class Paths(list[list[Link]]):
    def to_pandas(self) -> pandas.DataFrame:
        """A row for each link, with the number of its path."""
        rows = [{"path": number, **link} for number, path in enumerate(self) for link in path]
        return _extra("pandas").DataFrame(rows, columns=["path", *Link.__annotations__])

    def to_networkx(self) -> networkx.MultiDiGraph:
        links = {(link["from_id"], link["type"], link["to_id"]): link for path in self for link in path}
        return _graph(((it["from_id"], it["from"]), (it["to_id"], it["to"]), it) for it in links.values())


class Solutions(list[dict[str, Any]]):
    """The rows of a SELECT. Numbers, booleans and times are Python's, and what is unbound is `None`."""

    variables: list[str]

    @classmethod
    def read(cls, results: dict[str, Any]) -> Solutions:
        variables = results["head"]["vars"]
        rows = cls({name: _value(row.get(name)) for name in variables} for row in results["results"]["bindings"])
        rows.variables = variables
        return rows

    def to_pandas(self) -> pandas.DataFrame:
        return _extra("pandas").DataFrame(self, columns=self.variables)


class Turtle(str):
    """The triples of a CONSTRUCT or a DESCRIBE."""

    def to_rdflib(self) -> rdflib.Graph:
        graph: rdflib.Graph = _extra("rdflib").Graph().parse(data=str(self), format="turtle")
        return graph


def _value(term: dict[str, Any] | None) -> Any:
    if term is None:
        return None
    try:
        return READERS[term["datatype"]](term["value"])
    except (KeyError, ValueError):
        return term["value"]
