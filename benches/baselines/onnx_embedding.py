"""Embeds one query at a time with ONNX Runtime in f32: tokenizer, model, mean and norm."""

import json
import os
import sys
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from timing import time_queries
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"


class Embedder:
    def __init__(self, *, spins: bool = True) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        # The file asks for padding to a fixed length, which would be wasted work.
        self.tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
        options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spins)))
        model = hf_hub_download(MODEL, "onnx/model.onnx")
        self.session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def embed(self, text: str) -> Any:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


if __name__ == "__main__":
    json.dump(time_queries(json.load(sys.stdin), Embedder().embed), sys.stdout)
