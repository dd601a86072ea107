"""Storing, finding, changing and deleting memories over MCP."""

import json

ADA, TEA = "Ada Okafor works for Acme Corp.", "I drink green tea every morning."


def test_a_memory_is_stored_found_and_deleted_by_its_id(agent):
    saved = agent.call("add_memory", content=ADA, metadata={"from": "chat"}, priority="high", **{"async": True})
    agent.add(TEA)
    assert saved["status"] == "Saved"
    assert saved["facts"] == [["Ada Okafor", "works_for", "Acme Corp", "holds"]]

    result = agent.result("search_memory", query="Who employs Ada?", limit=1, prefer_cache=True)
    assert json.loads(result.content[0].text) == result.structured_content
    [hit] = result.structured_content["results"]
    assert (hit["id"], hit["content"], hit["priority"], hit["metadata"]) == (saved["id"], ADA, "high", {"from": "chat"})

    assert agent.call("delete_memory", memory_id=saved["id"])["status"] == "Deleted"
    assert saved["id"] in agent.error("delete_memory", memory_id=saved["id"])
    assert agent.texts() == [TEA]
    assert "Ada" not in str(agent.call("get_facts"))


def test_the_same_text_is_stored_once_unless_asked(stdio):
    first = stdio.add(TEA)
    again = stdio.call("add_memory", content=TEA)
    assert (again["status"], again["id"]) == ("Already saved", first)
    assert stdio.add(TEA, skip_duplicate_check=True) != first
    assert stdio.texts() == [TEA, TEA]


def test_each_message_becomes_a_memory(stdio):
    messages = [{"role": "user", "content": TEA}, {"role": "assistant", "content": "Sencha is a good one."}]
    ids = stdio.call("add_memory", messages=messages)["ids"]
    user, assistant = (stdio.call("get_memory", memory_id=id) for id in ids)
    assert (user["content"], assistant["speaker"]) == (TEA, "assistant")
    assert user["session"] == assistant["session"]
    assert stdio.call("add_memory", messages=messages)["status"] == "Already saved"


def test_an_update_keeps_the_id_and_the_old_version(agent):
    id = agent.add(ADA)
    assert agent.call("update_memory", memory_id=id, content="Ada Okafor works for Globex.")["id"] == id
    versions = agent.call("get_memory", memory_id=id, history=True)["versions"]
    assert [version["content"] for version in versions] == [ADA, "Ada Okafor works for Globex."]
    assert [fact["object"] for fact in agent.call("get_facts", entity="Ada Okafor")["facts"]] == ["Globex"]


def test_search_filters_by_entity_time_and_tag(stdio):
    ada = stdio.add(ADA, created_at="2024-03-01", tags=["work"])
    ravi = stdio.add("Ravi Menon works for Globex.", created_at="2025-03-01")
    assert set(stdio.found("works")) == {ada, ravi}
    assert stdio.found("works", entities=["Globex"]) == [ravi]
    assert stdio.found("works", since="2025-01-01") == [ravi]
    assert stdio.found("works", until="2024-03-01") == [ada]
    assert stdio.found("works", as_of="2024-06-01") == [ada]
    assert stdio.found("works", tags=["work"]) == [ada]
    assert stdio.found("works", where='?entity schema:worksFor/rdfs:label "Globex"') == [ravi]


def test_a_memory_records_the_client_that_wrote_it(connect, agent, namespace):
    kept = agent.add(TEA)
    with connect(name="other-agent") as other:
        theirs = other.within(namespace).add("I drink black tea at night.")
    assert agent.call("get_memory", memory_id=kept)["written_by"] == "test-agent"
    assert agent.found("tea", written_by="other-agent") == [theirs]
    assert agent.call("forget_memories", written_by="other-agent") == {"deleted": 1}
    assert agent.found("tea") == [kept]


def test_forgetting_needs_a_condition(stdio):
    stdio.add(TEA)
    stdio.error("forget_memories")
    assert stdio.texts() == [TEA]


def test_context_answers_a_question_or_gives_a_briefing(agent):
    agent.add(ADA)
    agent.add("Never deploy on a Friday.", priority="high")
    assert "Acme Corp" in agent.result("get_context", query="Where does Ada Okafor work?").content[0].text
    assert "Never deploy on a Friday." in agent.result("get_context").content[0].text


def test_the_cache_tools_report_on_the_real_cache(agent):
    assert agent.call("cache_stats")["memories"] == 0
    agent.add(TEA)
    warm = agent.call("optimize_cache", force_refresh=True, max_memories=1000)
    assert (warm["loaded"], warm["memories"]) == (True, 1)
    assert warm["bytes"] > 0 and warm["models"]
    assert agent.call("cache_stats")["memories"] == 1
    assert agent.call("get_all_memories")["cache"]["memories"] == 1
    assert "cache" not in agent.call("get_all_memories", include_cache_stats=False, prefer_cache=False)
    sync = agent.call("sync_status")
    assert (sync["status"] == "All operations complete") == (sync["pending"] == 0)


def test_a_local_agent_names_a_project_by_its_folder(stdio, tmp_path):
    mill, orchard = str(tmp_path / "mill"), str(tmp_path / "orchard")
    added = stdio.call("add_memory", content="Staging has DB_PASSWORD=hunter2.", project=f"{mill}/", defer=True)
    assert "secret" in added["warning"] and added["facts"] == []
    assert stdio.found("staging") == stdio.found("staging", project=mill) == [added["id"]]
    assert stdio.found("staging", project=orchard) == []
    assert "Staging" not in stdio.call("get_context", query="staging")["text"]
    assert stdio.call("forget_memories", project="", all=True)["deleted"] == 0
    assert stdio.call("forget_memories", project=mill)["deleted"] == 1
