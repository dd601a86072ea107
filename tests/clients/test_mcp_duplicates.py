"""Near-duplicates are merged; statements that only look alike are not."""

import pytest


def test_paraphrases_are_reported_then_merged(agent):
    texts = ["Ada Okafor works for Acme Corp.", "Ada Okafor works at Acme Corp.", "I drink green tea every morning."]
    ids = agent.call("add_memory", messages=[{"content": text} for text in texts])["ids"]

    [group] = agent.call("deduplicate_memories")["groups"]
    assert {memory["id"] for memory in [group["kept"], *group["duplicates"]]} == set(ids[:2])
    assert agent.call("deduplicate_memories", similarity_threshold=1.0)["groups"] == []
    assert agent.texts() == sorted(texts)

    assert agent.call("deduplicate_memories", dry_run=False)["duplicates"] == 1
    assert agent.texts() == [group["kept"]["content"], texts[2]]
    versions = agent.call("get_memory", memory_id=group["kept"]["id"], history=True)["versions"]
    assert {version["content"] for version in versions} == set(texts[:2])


@pytest.mark.parametrize(
    "texts",
    [
        ("Ada Okafor is allergic to peanuts.", "Ada Okafor is not allergic to peanuts."),
        ("I like working from the office.", "I don't like working from the office."),
        ("Ravi Menon works for Globex.", "Ravi Menon no longer works for Globex."),
        ("The budget for the launch is 40,000 euros.", "The budget for the launch is 45,000 euros."),
        ("The temperature was 5 degrees.", "The temperature was -5 degrees."),
        ("The design review is on Tuesday.", "The design review is on Thursday."),
        ("Caching is enabled on the staging server.", "Caching is disabled on the staging server."),
        ("Revenue increased in the last quarter.", "Revenue decreased in the last quarter."),
        ("Take the tablets before breakfast.", "Take the tablets after breakfast."),
        ("Ravi Menon reports to Ada Okafor.", "Ada Okafor reports to Ravi Menon."),
    ],
    ids=lambda texts: texts[1],
)
def test_different_statements_stay_apart(server, stdio, namespace, texts):
    server.add(namespace, *texts)
    assert stdio.call("deduplicate_memories", similarity_threshold=0.7, dry_run=False)["groups"] == []
    assert stdio.texts() == sorted(texts)
