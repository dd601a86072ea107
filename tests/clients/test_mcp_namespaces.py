"""Which namespace a call lands in."""

TEA = "I drink green tea every morning."


def test_user_id_keeps_memories_apart(connection, agent, namespace):
    id = agent.add(TEA)
    other = connection.within(f"{namespace}-other")
    assert (other.texts(), other.found("tea")) == ([], [])
    other.error("delete_memory", memory_id=id)
    assert agent.found("tea") == [id]
    listed = [entry for page in connection.pages("list_namespaces") for entry in page["namespaces"]]
    assert {"name": namespace, "memories": 1} in listed


def test_an_id_alone_finds_its_namespace(connection, agent, namespace):
    id = agent.add(f"The password hint is {namespace}.")
    assert connection.call("get_memory", memory_id=id)["namespace"] == namespace
    connection.call("update_memory", memory_id=id, content=TEA)
    assert agent.texts() == [TEA]
    connection.call("delete_memory", memory_id=id)
    assert agent.texts() == []


def test_an_id_in_two_namespaces_is_not_guessed_at(server, connection, namespace):
    homes = [f"{namespace}-a", f"{namespace}-b"]
    for home in homes:
        server.http.post("/api/memories", json={"namespace": home, "id": namespace, "content": TEA})
    assert "name one" in connection.error("delete_memory", memory_id=namespace)
    assert [server.texts(home) for home in homes] == [[TEA], [TEA]]


def assert_pinned(agent, namespace, foreign_id):
    agent.add(TEA)
    assert agent.within(namespace).texts() == [TEA]
    assert agent.call("list_namespaces")["namespaces"] == [{"name": namespace, "memories": 1}]
    agent.error("search_memory", query="safe", user_id="elsewhere")
    agent.error("add_memory", content=TEA, user_id="elsewhere")
    agent.error("get_memory", memory_id=foreign_id)
    agent.error("delete_memory", memory_id=foreign_id)


def test_a_stdio_server_can_be_pinned(server, namespace):
    [foreign_id] = server.add("elsewhere", "The safe is behind the painting.")
    with server.store.agent("--namespace", namespace) as agent:
        assert_pinned(agent, namespace, foreign_id)
    assert server.texts("elsewhere") == ["The safe is behind the painting."]


def test_an_http_server_can_be_pinned(store, namespace):
    foreign_id = store.json("--namespace", "elsewhere", "add", "The safe is behind the painting.")["id"]
    with store.serve("--namespace", namespace) as server, server.agent() as agent:
        assert_pinned(agent, namespace, foreign_id)
        assert server.http.get("/api/export?namespace=elsewhere").status_code == 403
        assert server.sparql("elsewhere", "ASK {}").status_code == 403
        assert "memlace_memories 1\n" in server.http.get("/metrics").text
