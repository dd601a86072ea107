"""The same calls for asyncio."""

import asyncio
import functools
import threading
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ._memory import Memory, StrPath

P = ParamSpec("P")
T = TypeVar("T")


def _on_a_thread(
    method: Callable[Concatenate[Memory, P], T],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def call(self: "AsyncMemory", /, *arguments: P.args, **named: P.kwargs) -> T:
        return await asyncio.to_thread(lambda: method(self._opened(), *arguments, **named))

    return call


class AsyncMemory:
    """Like `Memory`, whose other options it takes too. The store is opened by the first call, off the event loop."""

    def __init__(
        self,
        path: StrPath | None = None,
        namespace: str = "default",
        embedder: str | None = None,
        model: str | None = None,
        **options: Any,
    ) -> None:
        self.namespace = namespace
        self._open = functools.partial(Memory, path, namespace, embedder, model, **options)
        self._memory: Memory | None = None
        self._opening = threading.Lock()

    def _opened(self) -> Memory:
        with self._opening:
            self._memory = self._memory or self._open()
            return self._memory

    store = _on_a_thread(Memory.store)
    store_many = _on_a_thread(Memory.store_many)
    search = _on_a_thread(Memory.search)
    find = _on_a_thread(Memory.find)
    list = _on_a_thread(Memory.list)
    edit = _on_a_thread(Memory.edit)
    redact = _on_a_thread(Memory.redact)
    forget = _on_a_thread(Memory.forget)
    prune_expired = _on_a_thread(Memory.prune_expired)
    export_jsonl = _on_a_thread(Memory.export_jsonl)
    import_jsonl = _on_a_thread(Memory.import_jsonl)
    stats = _on_a_thread(Memory.stats)
    ask = _on_a_thread(Memory.ask)
    context = _on_a_thread(Memory.context)
    facts = _on_a_thread(Memory.facts)
    find_connections = _on_a_thread(Memory.find_connections)
    sparql = _on_a_thread(Memory.sparql)

    async def aclose(self) -> None:
        if self._memory:
            self._memory.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
