"""The Python examples of docs/guides/mem0.md, run from its text."""

import re

import test_mem0_clients  # noqa: F401 (it turns Mem0's telemetry off)
from harness import ROOT
from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.runnables import RunnableLambda

PLAIN, LANGCHAIN = re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides/mem0.md").read_text(), re.DOTALL)


def run(example, server):
    names = {}
    exec(example.replace("http://127.0.0.1:7878", server.url), names)
    return names


def test_the_plain_example_prints_what_it_says(server, capsys):
    run(PLAIN, server)
    assert capsys.readouterr().out == PLAIN.split("  # ")[-1]


def test_the_langchain_example_puts_memories_in_the_prompt(server, namespace, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")
    reply, prompts = run(LANGCHAIN, server)["reply"], []
    model = RunnableLambda(lambda prompt: prompts.append(prompt.to_string()) or prompt) | ParrotFakeChatModel()
    assert reply(model, namespace, "I am allergic to peanuts.") == "I am allergic to peanuts."
    reply(model, namespace, "Which snacks should I avoid?")
    assert ["- user: I am allergic to peanuts." in prompt for prompt in prompts] == [False, True]
    assert server.texts(namespace) == 2 * ["I am allergic to peanuts."] + 2 * ["Which snacks should I avoid?"]
