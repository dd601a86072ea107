"""Each call, on a local store and through a server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest
from memlace import AsyncMemory, InvalidInputError, Memory, NotFoundError, StoreItem


def texts(memory, **filters):
    return sorted(row["text"] for row in memory.list(100, **filters))


def test_a_memory_is_stored_found_edited_redacted_and_forgotten(memory):
    id = memory.store("  I prefer short answers. ", tags=["style", " "], ttl_days=7)
    others = memory.store_many([StoreItem("The project uses FastAPI.", ["project"]), StoreItem("I drink tea.")])
    best = memory.find("What kind of answers do I prefer?", min_score=0.5)
    assert (best.id, best.text, best.tags) == (id, "I prefer short answers.", ["style"])
    assert abs(best.expires_at - best.created_at - timedelta(days=7)) < timedelta(seconds=1)
    assert [hit.id for hit in memory.search("answers", tags=["project", "none"], reranker="local")] == others[:1]
    assert len(memory.search("answers", top_k=2)) == 2
    assert memory.find("Who won the 1998 world cup?", min_score=0.5) is None

    assert memory.edit(id, text="I prefer concise, secret answers.", tags=[], ttl_days=0) == id
    assert memory.redact(id, ", secret") == id
    best = memory.find("concise")
    assert (best.text, best.tags, best.expires_at) == ("I prefer concise answers.", [], None)
    assert [memory.forget(id=id), memory.forget(id=id), memory.forget(tag="project")] == [1, 0, 1]
    assert (memory.prune_expired(), memory.stats()["active"], texts(memory)) == (0, 1, ["I drink tea."])
    assert memory.store_many([]) == []


def test_an_export_is_imported_into_another_namespace(memory, options, tmp_path):
    memory.edit(memory.store("The shed is red."), text="The shed is green.")
    memory.store("The gate is blue.")
    file, other = tmp_path / "new/--export.jsonl", f"{memory.namespace} too"
    assert memory.export_jsonl(file, include_history=True) == 2
    assert [memory.import_jsonl(file, other), memory.import_jsonl(file, other)] == [2, 0]
    assert texts(Memory(namespace=other, **options)) == texts(memory) == ["The gate is blue.", "The shed is green."]

    file.write_text('{"content": "The roof is grey."}\n{"content": ""}\n')
    with pytest.raises(InvalidInputError, match="line 2"):
        memory.import_jsonl(file)
    with pytest.raises(FileNotFoundError):
        memory.import_jsonl(tmp_path / "missing")
    with pytest.raises(InvalidInputError):
        memory.export_jsonl(file, namespace="*")
    assert "grey" in file.read_text()


def test_the_graph_answers_and_converts(memory):
    memory.store("Ravi Menon lives in Porto.", created_at=date(2020, 1, 1), session="old")
    memory.store("Ravi Menon moved to Lisbon.", created_at=datetime(2024, 1, 1, tzinfo=UTC))
    memory.store("Ravi Menon works at Globex.", metadata={"from": "chat"})
    assert memory.ask("Where does Ravi live?")["short_answer"] == "Lisbon"
    assert "Globex" in memory.context("Ravi's employer", max_tokens=200)["text"] and memory.context()["tokens"] > 0
    assert [hit.outdated for hit in memory.search("Ravi", sessions=["old"])] == [["Ravi Menon lives in Porto."]]
    assert texts(memory, metadata={"from": "chat"}) == ["Ravi Menon works at Globex."]

    assert [fact["object"] for fact in memory.facts("Ravi", as_of=date(2021, 1, 1))] == ["Porto"]
    facts, paths = memory.facts(all=True), memory.find_connections("Lisbon", "Globex")
    assert sorted(facts.to_pandas()["object"]) == ["Globex", "Lisbon", "Porto"]
    assert sorted(name for _, name in paths.to_networkx().nodes(data="name")) == ["Globex", "Lisbon", "Ravi Menon"]
    assert (facts.to_networkx().size(), list(paths.to_pandas()["path"])) == (3, [0, 0])

    rows = memory.sparql("SELECT (COUNT(*) AS ?n) (SAMPLE(?none) AS ?unbound) { ?m a ml:Memory }")
    assert rows == [{"n": 3, "unbound": None}] and list(rows.to_pandas()) == ["n", "unbound"]
    assert memory.sparql("ASK { ?s ?p 'none such' }") is False
    assert len(memory.sparql("CONSTRUCT WHERE { ?m a ml:Memory }").to_rdflib()) == 3


def test_mistakes_are_value_errors_that_name_their_cause(memory):
    for call, kind, cause in [
        (lambda: memory.store(" "), InvalidInputError, "empty"),
        (lambda: memory.store("Tea.", ttl_days=0), InvalidInputError, "ttl_days"),
        (lambda: memory.store("Tea.", metadata={"a": object()}), InvalidInputError, "JSON has no object"),
        (lambda: memory.store_many([StoreItem("Tea."), StoreItem("")]), InvalidInputError, "memory 2"),
        (lambda: memory.search("tea", reranker="other"), InvalidInputError, "reranker"),
        (lambda: memory.search("tea", tag="typo"), InvalidInputError, "no argument"),
        (lambda: memory.find("tea", min_score=2), InvalidInputError, "from 0 to 1"),
        (lambda: memory.forget(), InvalidInputError, "either"),
        (lambda: memory.edit("../forget?x", text="Tea."), NotFoundError, "no memory"),
        (lambda: memory.facts("Nobody"), NotFoundError, "Nobody"),
        (lambda: memory.sparql("SELECT"), InvalidInputError, "query"),
    ]:
        with pytest.raises(kind, match=cause) as raised:
            call()
        assert isinstance(raised.value, ValueError)
    assert texts(memory) == []


def test_one_users_memory_does_not_reach_anothers(memory, options):
    id, other = memory.store("My locker code is 4471."), Memory(namespace="somebody else", **options)
    assert other.search("locker code", namespace=memory.namespace) == [] and other.forget(id=id) == 0
    with pytest.raises(NotFoundError):
        other.edit(id, text="Mine.")


def test_threads_and_tasks_share_one(memory, options):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(memory.store, [f"Note {number}." for number in range(16)]))) == 16

    async def main():
        async with AsyncMemory(namespace=memory.namespace, **options) as shared:
            ids = await asyncio.gather(*(shared.store(f"Task {number}.", tags=["task"]) for number in range(8)))
            assert (await shared.find("Task 3", tags=["task"])).id == ids[3]
            return await shared.forget(tag="task")

    assert asyncio.run(main()) == 8


def test_the_async_class_has_every_call():
    calls = [{name for name in dir(kind) if name[0] != "_"} for kind in (Memory, AsyncMemory)]
    assert calls[0] ^ calls[1] == {"close", "aclose"}
