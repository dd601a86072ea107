"""How the baselines are timed. Each reads its task from stdin, and prints its result, both as JSON."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypedDict


class Queries(TypedDict):
    warm_up: list[str]
    measured: list[str]


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def time_queries(queries: Queries, ask: Callable[[str], object]) -> list[float]:
    for query in queries["warm_up"]:
        ask(query)
    return [milliseconds(partial(ask, query)) for query in queries["measured"]]
