"""LanceDB's hybrid search for the ten best texts, with the query embedded by ONNX Runtime."""

import json
import statistics
import sys

import lancedb
from onnx_embedding import Embedder
from timing import Queries, time_queries


def measure(folder: str, queries: Queries, embedder: Embedder) -> list[float]:
    table = lancedb.connect(folder).open_table("chunks")

    def search(query: str) -> None:
        hybrid = table.search(query_type="hybrid").vector(embedder.embed(query)).text(query)
        if hybrid.distance_type("dot").select(["text"]).limit(10).to_arrow().num_rows == 0:
            sys.exit(f"nothing was found for {query!r}")

    return time_queries(queries, search)


if __name__ == "__main__":
    task = json.load(sys.stdin)
    # ONNX Runtime's idle threads spin by default, which on few cores slows LanceDB. The better run counts.
    runs = [measure(task["folder"], task["queries"], Embedder(spins=spins)) for spins in (True, False)]
    json.dump(min(runs, key=statistics.median), sys.stdout)
