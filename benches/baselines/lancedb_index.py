"""Makes a LanceDB table of the texts and vectors in a folder, with a vector index and a full-text index."""

import json
import sys
from pathlib import Path

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import FTS, IvfSq


def index(folder: Path) -> int:
    texts_file, vectors_file = folder / "texts.jsonl", folder / "vectors.f32"
    with texts_file.open(encoding="utf-8") as lines:
        texts = [json.loads(line) for line in lines]
    numbers = np.fromfile(vectors_file, dtype="<f4")
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(numbers), len(numbers) // len(texts))
    rows = pa.table({"text": texts, "vector": vectors})
    table = lancedb.connect(folder).create_table("chunks", rows, mode="overwrite")
    # Scalar quantisation needs no second pass over the full vectors to rank well, as the default does.
    table.create_index("vector", config=IvfSq(distance_type="dot"))
    table.create_index("text", config=FTS())
    texts_file.unlink()
    vectors_file.unlink()
    return len(texts)


if __name__ == "__main__":
    json.dump(index(Path(json.load(sys.stdin)["folder"])), sys.stdout)
