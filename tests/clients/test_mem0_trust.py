"""What Mem0's clients are told of outdated memories, of an assistant's words and of secrets."""

import pytest
from harness import files_with
from test_mem0_clients import add, client_of, texts


@pytest.fixture(scope="module")
def client(server):
    return client_of(server)


def test_outdated_results_say_so_and_latest_only_leaves_them_out(client, namespace):
    filters = {"user_id": namespace}
    old = add(client, "I live in Bergen.", user_id=namespace, timestamp=1600000000)
    mixed = add(client, "I work at Globex. I keep bees.", user_id=namespace, timestamp=1600000001)
    new = add(client, "I live in Oslo.", user_id=namespace, timestamp=1700000000)
    left = add(client, "I no longer work at Globex.", user_id=namespace, timestamp=1700000001)

    def standing(results):
        return {result["id"]: (result["outdated"], result["replaced_by"]) for result in results}

    expected = {old: (True, new), mixed: (True, left), new: (False, None), left: (False, None)}
    assert standing(client.search("Where do I live?", filters=filters)["results"]) == expected
    assert standing(client.get_all(filters=filters)["results"]) == standing(map(client.get, expected)) == expected

    current = ["I keep bees.", "I live in Oslo.", "I no longer work at Globex."]
    assert sorted(texts(client.search("Bergen", filters=filters, latest_only=True, top_k=3))) == current
    listed = client.get_all(filters=filters, latest_only=True)
    assert (listed["count"], sorted(texts(listed))) == (3, current)
    then = client.search("Where do I live?", filters=filters, latest_only=True, reference_date="2021-01-01")
    assert standing(then["results"]) == {old: (False, None), mixed: (False, None)}


def test_an_assistants_statement_is_found_and_ends_nothing_that_the_user_said(client, server, namespace):
    said = [
        {"role": "user", "content": "Liv Berg lives in Oslo."},
        {"role": "assistant", "content": "Liv Berg lives in Paris. I booked a table at Maaemo for Friday."},
    ]
    users, assistants = (result["id"] for result in client.add(said, user_id=namespace)["results"])
    best = client.search("Which restaurant was booked?", filters={"user_id": namespace})["results"][0]
    assert (best["id"], best["role"], client.get(users)["outdated"]) == (assistants, "assistant", False)
    facts = server.store.json("--namespace", namespace, "facts", "Liv Berg")["facts"]
    assert [fact["object"] for fact in facts if not fact.get("by_assistant")] == ["Oslo"]


def test_an_inferred_add_loses_its_secrets_and_a_literal_one_keeps_them(client, server, namespace):
    text = "My card is 5555 5555 5555 4444 and DB_PASSWORD=quince-{}."
    assert texts(client.add(text.format(1), user_id=namespace)) == ["My card is [secret] and DB_PASSWORD=[secret]."]
    assert files_with(server.store.path, "quince-1") == []
    assert texts(client.add(text.format(2), user_id=namespace, infer=False)) == [text.format(2)]
