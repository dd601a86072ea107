"""The manual's sessions give what they show, its links lead somewhere, and its commands are those of `--help`."""

import os
import re
import shlex
import socket
import subprocess
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import httpx2
import pytest
from harness import DEADLINE, MEMLACE, ROOT, wait_until

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("clients/*/README.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# `test_analysis.py` runs this one, and goes on to check its exports.
SESSIONS = [page for page in PAGES if "```console" in page.read_text() and page.name != "investigating.md"]
ADDRESS = "127.0.0.1:7878"


def name_of(page):
    return str(page.relative_to(ROOT))


def steps(page):
    """Each command, with the lines that are shown as its reply."""
    for language, block in FENCED.findall(page.read_text()):
        if language == "console":
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
        elif language == "sh" and page.name in ("README.md", "tutorial.md"):
            # `tests/package.sh` runs the installer.
            yield from ((line, "") for line in block.splitlines() if not line.startswith("scripts/install"))


def shows(output, line):
    """Spacing, ids and a model's confidence may differ, and an ellipsis stands for anything."""

    def plain(text):
        return re.sub(r"\b[mt]_[0-9a-f]{12,}\b|\b[01]\.\d\d\b", "#", " ".join(text.split()))

    pattern = ".*".join(re.escape(plain(part)) for part in line.split("…"))
    return any(re.fullmatch(pattern, plain(printed)) for printed in output.splitlines())


class Terminal:
    """A shell in an empty home folder that has only the example data."""

    def __init__(self, home):
        (home / "datasets").symlink_to(ROOT / "datasets")
        moved = ("MEMLACE_", "XDG_", "CLAUDE_", "CODEX_", "GEMINI_")
        env = {name: value for name, value in os.environ.items() if not name.startswith(moved)}
        env.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        self.env = env | {"HOME": str(home), "PATH": f"{Path(MEMLACE).parent}{os.pathsep}{env['PATH']}"}
        self.home, self.folder, self.servers = home, home, []
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"

    def run(self, command):
        if command == "memlace serve &":
            return self.serve()
        # The folder and the variables are handed on to the next command.
        state = self.home / ".state"
        script = f"set -e\n{command.replace(ADDRESS, self.address)}\nenv -0 > {shlex.quote(str(state))}"
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(["bash", "-c", script], cwd=self.folder, env=self.env, timeout=DEADLINE, **options)
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        self.env = dict(pair.split("=", 1) for pair in state.read_text().split("\0") if pair)
        self.folder = self.env["PWD"]
        return done.stdout

    def serve(self):
        command = [MEMLACE, "serve", "--listen", self.address]
        self.servers.append(subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL))

        def is_up():
            try:
                return httpx2.get(f"http://{self.address}/", trust_env=False).is_success
            except httpx2.TransportError:
                return False

        wait_until(is_up, "the server starts")
        return ""

    def close(self):
        for ledger in list(self.home.glob("*/ledger.sqlite3")) + list(self.home.glob(".local/share/*/ledger.sqlite3")):
            subprocess.run([MEMLACE, "--path", ledger.parent, "stop"], capture_output=True, timeout=DEADLINE)
        for server in self.servers:
            server.terminate()
            server.wait(DEADLINE)


@pytest.mark.parametrize("page", SESSIONS, ids=name_of)
def test_a_session_gives_what_it_shows(page, tmp_path):
    terminal, wrong = Terminal(tmp_path), []
    try:
        for command, reply in steps(page):
            output = terminal.run(command)
            if not all(shows(output, line) for line in reply.splitlines() if line):
                wrong.append(f"$ {command}\n{output}")
    finally:
        terminal.close()
    assert not wrong, "\n".join(wrong)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r"\]\(([^)\s]+)\)", text):
        path, _, anchor = unquote(target).partition("#")
        if not re.match(r"\w+:", target):
            yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{name_of(page)}: {file}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/**/*.md")) <= {file for file, _ in links(ROOT / "README.md")}


@cache
def help_of(*command):
    """The subcommands, the command's own flags, and the global flags."""
    text = subprocess.run([MEMLACE, *command, "--help"], capture_output=True, text=True, check=True).stdout
    listed = re.search(r"^Commands:\n(.*?)\n\n", text, re.MULTILINE | re.DOTALL)
    subcommands = set(re.findall(r"^  (\S+)", listed[1] if listed else "", re.MULTILINE)) - {"help"}
    parts = text.split("Global options:")
    own, shared = (set(re.findall(r"^  (?:    |-\w, )(--[\w-]+)", part, re.MULTILINE)) for part in parts)
    return subcommands, own - {"--help"}, shared


def flags_by_command(*above):
    found = {}
    for name in help_of(*above)[0]:
        found |= {(*above, name): help_of(*above, name)[1]} | flags_by_command(*above, name)
    return found


def test_the_command_reference_has_the_commands_and_flags_of_help():
    reference, actual = (ROOT / "docs/reference/commands.md").read_text(), flags_by_command()
    groups = dict(re.findall(r"^`([A-Z]+)` stands for (.*?)\n\n", reference, re.MULTILINE | re.DOTALL))
    shared, documented = help_of()[2], {}
    assert set(re.findall(r"^\| \[?`(--[\w-]+)", reference, re.MULTILINE)) == shared
    tables = re.findall(r"^\| Command \|.*\n.*\n((?:\|.*\n)+)", reference, re.MULTILINE)
    first_cells = [re.split(r"(?<!\\)\|", row)[1] for table in tables for row in table.splitlines()]
    for usage in re.findall(r"`([a-z][^`]*)`", " ".join(first_cells)):
        words = usage.split()
        command = tuple(words[:2]) if tuple(words[:2]) in actual else (words[0],)
        usage += " ".join(groups[name] for name in groups if f"[{name}]" in usage)
        documented.setdefault(command, set()).update(set(re.findall(r"--[\w-]+", usage)) - shared)
    # A command that only groups others needs no row of its own.
    groupers = {command[:1] for command in actual if len(command) > 1} - documented.keys()
    expected = {command: flags for command, flags in actual.items() if command not in groupers}
    assert not [command for command in documented | expected if documented.get(command) != expected.get(command)]
