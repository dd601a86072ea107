"""One namespace of a store, with Python recall's interface and memlace's own questions."""

import builtins
import json
import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from http.client import HTTPResponse, IncompleteRead
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

from . import schema
from ._files import import_file, import_once, locate
from ._local import bridge
from ._transport import Request, Transport, to_json
from .errors import InvalidInputError, NotFoundError
from .results import Facts, Paths, Solutions, Turtle

StrPath = str | os.PathLike[str]
Time = str | date | datetime


@dataclass(frozen=True)
class StoreItem:
    text: str
    tags: list[str] | None = None
    ttl_days: int | None = None


@dataclass(frozen=True)
class MemoryResult:
    id: str
    text: str
    score: float
    tags: list[str]
    created_at: datetime
    expires_at: datetime | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    # The sentences of the text that no longer hold.
    outdated: list[str] = field(default_factory=list)


class Memory:
    """A namespace of the store in the folder `path`, or of the server at `url`. Threads may share one.

    A `path` that is a database of Python recall is imported once, into the store `PATH.memlace`.
    Wherever there are `**filters`, they are the fields of a search over REST, such as `entities` and `since`.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        namespace: str = "default",
        embedder: str | None = None,
        model: str | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        timeout: float | None = 600,
        max_scan_rows: int | None = None,
    ) -> None:
        del max_scan_rows  # recall's cap on its slow scan. No search here needs one.
        if not isinstance(namespace, str) or not namespace:
            raise InvalidInputError("the namespace is empty; give one as text")
        self.namespace = namespace
        self.path: Path | None = None
        if url is None and path is None:
            url = os.environ.get("MEMLACE_URL") or None
        if url is not None:
            if path or embedder or model:
                raise InvalidInputError("a server has its own path, embedder and model; leave those out")
            self._transport = Transport(url, token or os.environ.get("MEMLACE_TOKEN"), timeout)
            return
        if token:
            raise InvalidInputError("a token is for a server; give its `url` too")
        if not isinstance(embedder, str | None):
            raise InvalidInputError('an embedder object cannot be used; name a provider, such as "local" or "openai"')
        # recall's hashing stands in for a local model, which is always there.
        if model and model.startswith("hash-"):
            model = None
        folder, database = locate(path)
        flags = {"path": folder, "embedder": embedder, "model": model}
        local = bridge(tuple(f"--{name}={value}" for name, value in flags.items() if value))
        import_once(local.store, database)
        self.path, self._transport = local.store, Transport(local, None, timeout)

    def store(
        self,
        text: str,
        tags: Iterable[str] | None = None,
        ttl_days: int | None = None,
        *,
        metadata: dict[str, Any] | None = None,
        session: str | None = None,
        speaker: str | None = None,
        created_at: Time | None = None,
    ) -> str:
        """Stores a memory, and returns its id. The same text again is the same memory."""
        more = {"metadata": metadata, "session": session, "speaker": speaker, "created_at": created_at}
        added: schema.Added = self._send("POST", "/api/memories", _new_memory(text, tags, ttl_days) | more)
        return added["id"]

    def store_many(self, items: Iterable[StoreItem]) -> builtins.list[str]:
        """Stores all the items or, if any is at fault, none."""
        memories = [_new_memory(item.text, item.tags, item.ttl_days) for item in items]
        added: builtins.list[schema.Added] = self._send("POST", "/api/batch", {"memories": memories})["added"]
        return [memory["id"] for memory in added]

    def search(
        self,
        /,
        query: str,
        top_k: int = 5,
        tags: Iterable[str] | None = None,
        reranker: str | None = None,
        **filters: Any,
    ) -> builtins.list[MemoryResult]:
        """The best memories, among those with any of the `tags`. The `reranker` "local" is a cross-encoder."""
        if not query.strip() or top_k < 1 or reranker not in (None, "local"):
            raise InvalidInputError('a search needs a query, a `top_k` of 1 or more, and "local" or no reranker')
        search = {"query": query, "top_k": top_k, "tags": _tags(tags), "rerank": bool(reranker)} | filters
        return [_result(hit) for hit in self._send("POST", "/api/search", search)["results"]]

    def find(
        self,
        /,
        query: str,
        tags: Iterable[str] | None = None,
        min_score: float = 0.0,
        reranker: str | None = None,
        **filters: Any,
    ) -> MemoryResult | None:
        """The best memory, if it scores at least `min_score`."""
        return next(iter(self.search(query, 1, tags, reranker, min_score=min_score, **filters)), None)

    def list(self, /, limit: int = 20, **filters: Any) -> builtins.list[dict[str, Any]]:
        """The latest memories, each with the fields of a result but the score."""
        listed: schema.Listed = self._get("/api/memories", {"limit": limit} | filters)
        return [_fields(memory) for memory in listed["memories"]]

    def edit(
        self, id: str, text: str | None = None, tags: Iterable[str] | None = None, ttl_days: int | None = None
    ) -> str:
        """Changes a memory, which keeps its id. `tags` replace its own, and a `ttl_days` of 0 keeps it for ever."""
        if text is None and tags is None and ttl_days is None:
            raise InvalidInputError("nothing is to change; give a text, tags or ttl_days")
        edit = {"content": text and text.strip(), "tags": _tags(tags), "ttl_days": ttl_days}
        edited: schema.Memory = self._send("PATCH", _place(id), edit)
        return edited["id"]

    def redact(self, id: str, remove: str) -> str:
        """Erases a piece of text from a memory, its history and the store's files."""
        redacted: schema.Redacted = self._send("POST", f"{_place(id)}/redact", {"remove": remove}, is_repeatable=False)
        return redacted["id"]

    def forget(self, id: str | None = None, tag: str | None = None) -> int:
        """Deletes one memory, or all that have a tag. Returns how many that was."""
        if (id is None) == (tag is None):
            raise InvalidInputError("give either an id or a tag")
        try:
            forgotten: schema.Forgotten = self._send("POST", "/api/forget", {"id": id, "tag": tag}, is_repeatable=False)
        except NotFoundError as error:
            if "no memory has the id" not in str(error):
                raise
            return 0
        return forgotten["deleted"]

    def prune_expired(self) -> int:
        return int(self._send("POST", "/api/prune", {}, is_repeatable=False)["deleted"])

    def export_jsonl(self, path: StrPath, namespace: str | None = None, include_history: bool = False) -> int:
        """Writes a namespace to a file, which changes only if all goes well. Returns how many memories it has."""
        target = Path(path).expanduser()
        target.parent.mkdir(parents=True, exist_ok=True)

        def save(response: HTTPResponse) -> int:
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                count, partial = 0, Path(folder, target.name)
                with partial.open("wb") as file:
                    for line in response:
                        if not line.endswith(b"\n"):
                            raise IncompleteRead(b"")
                        count += "content" in json.loads(line)
                        file.write(line)
                partial.replace(target)
                return count

        query = {"namespace": namespace or self.namespace, "include_history": include_history}
        return self._transport.send(Request("GET", "/api/export", query), save)

    def import_jsonl(
        self, path: StrPath, namespace: str | None = None, conflict: Literal["skip", "overwrite", "new"] = "skip"
    ) -> int:
        """Stores the memories of an export, memlace's or recall's. Returns how many were new."""
        if conflict not in ("skip", "overwrite", "new"):
            raise InvalidInputError('`conflict` is not "skip", "overwrite" or "new"; give one of those')
        file, query = Path(path).expanduser(), {"namespace": namespace or self.namespace, "conflict": conflict}
        with file.open("rb") as opened:
            if self.path:
                report = import_file(self.path, file, *(f"--{name}={value}" for name, value in query.items()))
            else:
                request = Request("POST", "/api/import", query, opened.read(), "application/jsonl", is_repeatable=False)
                report = self._transport.json(request)
        if report["rejected"]:
            problem = f"{report['rejected']} lines were rejected, and the others were kept"
            raise InvalidInputError(f"{problem}: {'; '.join(report['errors'])}")
        return report["imported"]

    def stats(self) -> schema.Stats:
        stats: schema.Stats = self._get("/api/stats", {})
        return stats

    def ask(self, /, question: str, **filters: Any) -> schema.Answer:
        """The answer with its sources. `short_answer` and `answer` are `None` if there is no record."""
        answer: schema.Answer = self._send("POST", "/api/ask", {"query": question} | filters)
        return answer

    def context(self, /, query: str | None = None, max_tokens: int = 1000, **filters: Any) -> schema.Context:
        """Facts and passages for a prompt, in `text`. Without a query it is a briefing."""
        context: schema.Context = self._send(
            "POST", "/api/context", {"query": query, "max_tokens": max_tokens} | filters
        )
        return context

    def facts(self, entity: str | None = None, *, as_of: Time | None = None, all: bool = False) -> Facts:
        """The facts that hold now, or at a time. With `all`, also those that have ended."""
        return Facts(self._get("/api/facts", {"entity": entity, "as_of": as_of, "all": all})["facts"])

    def find_connections(
        self,
        from_entity: str,
        to_entity: str | None = None,
        max_depth: int | None = None,
        *,
        limit: int | None = None,
        as_of: Time | None = None,
    ) -> Paths:
        """The best paths between two entities, or out from one."""
        query = {"from": from_entity, "to": to_entity, "max_depth": max_depth, "limit": limit, "as_of": as_of}
        return Paths(self._get("/api/connections", query)["paths"])

    def sparql(self, query: str, *, as_of: Time | None = None) -> Solutions | Turtle | bool:
        """The rows of a SELECT, the triples of a CONSTRUCT or a DESCRIBE, or the truth of an ASK."""

        def read(response: HTTPResponse) -> Solutions | Turtle | bool:
            if response.headers.get_content_type() == "text/turtle":
                return Turtle(response.read().decode())
            results = json.load(response)
            return bool(results["boolean"]) if "boolean" in results else Solutions.read(results)

        fields = {"namespace": self.namespace, "as_of": as_of}
        return self._transport.send(
            Request("POST", "/sparql", fields, query.encode(), "application/sparql-query"), read
        )

    def close(self) -> None:
        """Closes the connections. Every write is on disk already, so nothing depends on this."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _get(self, path: str, query: dict[str, Any]) -> Any:
        return self._transport.json(Request("GET", path, query | {"namespace": self.namespace}))

    def _send(self, method: str, path: str, body: dict[str, Any], is_repeatable: bool = True) -> Any:
        # The body's namespace would overrule the query's, so a filter's is replaced.
        encoded = to_json(body | {"namespace": self.namespace}).encode()
        return self._transport.json(Request(method, path, {}, encoded, is_repeatable=is_repeatable))


def _place(id: str) -> str:
    if not id.strip():
        raise InvalidInputError("the id is empty; give one that `store` returned")
    return f"/api/memories/{quote(id, safe='')}"


def _tags(tags: Iterable[str] | None) -> list[str] | None:
    if isinstance(tags, str):
        tags = [tags]
    return None if tags is None else [str(tag) for tag in tags if str(tag).strip()]


def _new_memory(text: str, tags: Iterable[str] | None, ttl_days: int | None) -> dict[str, Any]:
    if ttl_days is not None and ttl_days < 1:
        raise InvalidInputError(f"ttl_days is {ttl_days}; give 1 or more, or None to keep the memory for ever")
    return {"content": text.strip(), "tags": _tags(tags), "ttl_days": ttl_days}


def _fields(memory: schema.Memory | schema.Hit) -> dict[str, Any]:
    return {
        "id": memory["id"],
        "text": memory["content"],
        "tags": memory["tags"],
        "created_at": datetime.fromisoformat(memory["created_at"]),
        "expires_at": memory["expires_at"] and datetime.fromisoformat(memory["expires_at"]),
        "metadata": memory["metadata"],
    }


def _result(hit: schema.Hit) -> MemoryResult:
    return MemoryResult(score=hit["score"], outdated=hit.get("outdated", []), **_fields(hit))
