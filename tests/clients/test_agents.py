"""The real Claude Code, Codex and Gemini CLI share one memory. `scripts/test` installs them from `tests/agents`."""

import json
import os
import subprocess
from pathlib import Path

import mock_model
import pytest
from harness import DEADLINE, wait_until

COMMANDS = {
    "claude-code": ["claude", "--allowedTools=mcp__memlace__search_memory", "--print"],
    # Codex otherwise asks a person to review new hooks. These are the test's own.
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust"],
    "gemini": ["gemini", "--model=gemini-2.5-flash", "--allowed-mcp-server-names=memlace", "--prompt"],
}
# Each agent is told something, and is asked about what the one before it was told.
TURNS = [
    ("claude-code", "Our staging database is called Heron.", None, None),
    ("codex", "The release manager is Ada Voss.", "What is our staging database called?", "Heron"),
    ("gemini", "The nightly backup goes to Tromso.", "Who is the release manager?", "Ada Voss"),
    ("claude-code", "Thanks in advance.", "Where does the nightly backup go?", "Tromso"),
]


@pytest.fixture
def model():
    with mock_model.running() as model:
        yield model


def write(path, text):
    path.parent.mkdir(parents=True)
    path.write_text(text)


def isolated_home(home, url):
    """Points the agents at the mock, with telemetry and updates off, and returns all of their environment."""
    write(
        home / ".codex/config.toml",
        f"""
        model = "mock"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        features.plugins = false
        model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses" }}
        """,
    )
    gemini = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
        "mcpServers": {"memlace": {"trust": True}},
    }
    write(home / ".gemini/settings.json", json.dumps(gemini))
    return {
        "HOME": str(home),
        "PATH": f"{Path(os.environ['MEMLACE_TEST_AGENTS'], 'node_modules/.bin')}:{os.environ['PATH']}",
        **dict.fromkeys(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "HTTP_PROXY", "HTTPS_PROXY"], url),
        **dict.fromkeys(["ANTHROPIC_API_KEY", "GEMINI_API_KEY"], "mock"),
        "NO_PROXY": "127.0.0.1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }


def test_what_is_said_to_one_agent_is_recalled_in_the_next(store, model, tmp_path):
    env, project = isolated_home(tmp_path / "home", model.url), tmp_path / "orchard"

    def run(*command):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": DEADLINE}
        done = subprocess.run(command, env=env, cwd=project, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    project.mkdir()
    run("git", "init")
    for client in COMMANDS:
        run(*store.command("setup", client, "--hooks", "--capture"))
    # The daemon is started from the test's own home folder, which has the models.
    store.json("stats")

    expected = []
    for number, (client, statement, question, answer) in enumerate(TURNS):
        prompt = f"{statement} {question or ''}".strip()
        model.requests, model.query, model.reply = [], question or statement, f"That is reply {number}."
        assert model.reply in run(*COMMANDS[client], prompt)
        expected += [(client, "user", prompt), (client, "assistant", model.reply)]

        before, after = (request for request in model.requests if mock_model.offered_tool(request))
        assert json.dumps(before).count(prompt) == 1, "the prompt is not recalled to itself"
        assert answer is None or answer in json.dumps(before), "a hook recalls it"
        assert (answer or statement) in json.dumps(mock_model.tool_results(after)), "the MCP tool finds it"

    turns = store.json("list")["memories"][::-1]
    assert [(turn["written_by"], turn["role"], turn["content"]) for turn in turns] == expected
    assert {(turn["project"], len(turn["said_at"])) for turn in turns} == {(str(project.resolve()), 1)}
    assert len({turn["session"] for turn in turns}) == len(TURNS)
    wait_until(lambda: store.json("stats")["backlog"] == 0, "the models have read the turns")

    assert json.loads(run(*store.command("--json", "import", "--history")))["imported"] == 0
