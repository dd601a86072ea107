//! `memlace setup`, and the hooks that it installs.

use std::fs;
use std::io::{Seek, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::support::{MEMLACE, Store, assert_has, column, failed, succeeded};

const CLAUDE: &str = ".claude.json";
pub const CLAUDE_HOOKS: &str = ".claude/settings.json";
pub const GEMINI: &str = ".gemini/settings.json";
const CODEX: &str = ".codex/config.toml";

/// A store, and an empty home folder beside it.
pub struct Home {
    pub store: Store,
    folder: PathBuf,
}

impl Home {
    fn new() -> Self {
        Self::beside(Store::new())
    }

    pub fn beside(store: Store) -> Self {
        let folder = PathBuf::from(store.beside("home"));
        fs::create_dir(&folder).unwrap();
        Self { store, folder }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        self.any_command(&[&["setup"], arguments].concat())
    }

    /// A command that finds the agents' settings in this home folder.
    pub fn any_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.store.command(arguments);
        for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"] {
            command.env_remove(name);
        }
        command.env("HOME", &self.folder);
        command
    }

    pub fn setup(&self, arguments: &[&str]) -> String {
        succeeded(self.command(arguments).output().unwrap())
    }

    fn error(&self, arguments: &[&str]) -> String {
        failed(1, self.command(arguments).output().unwrap())
    }

    fn write(&self, name: &str, text: impl ToString) -> PathBuf {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text.to_string()).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn is_empty(&self) -> bool {
        fs::read_dir(&self.folder).unwrap().next().is_none()
    }

    fn store_path(&self) -> String {
        real(&self.store.path)
    }

    /// The command line of an event's first hook.
    pub fn hook(&self, file: &str, event: &str) -> String {
        let item = &self.json(file)["hooks"][event][0];
        item["command"].as_str().or(item["hooks"][0]["command"].as_str()).unwrap().to_owned()
    }
}

fn real(path: impl AsRef<Path>) -> String {
    path.as_ref().canonicalize().unwrap().to_str().unwrap().to_owned()
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

/// Runs a hook as an agent does. Hooks read no settings, so HOME stays, and the models with it.
pub fn shell(line: &str, input: impl ToString) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.to_string().as_bytes()).unwrap();
    file.rewind().unwrap();
    Command::new("sh")
        .args(["-c", line])
        .env_remove("MEMLACE_NAMESPACE")
        .env_remove("MEMLACE_CAPTURE")
        .stdin(file)
        .output()
        .unwrap()
}

fn reply(line: &str, input: Value) -> Value {
    serde_json::from_str(&succeeded(shell(line, input))).unwrap()
}

#[test]
fn each_client_gets_the_server_once_and_loses_it_on_undo() {
    for (client, file) in [
        ("claude-code", CLAUDE),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json"),
        ("gemini", GEMINI),
        ("cursor", ".cursor/mcp.json"),
    ] {
        let home = Home::new();
        assert_has(&home.setup(&[client, "--undo"]), &["Nothing to remove"]);
        assert!(home.is_empty());
        assert_has(&home.setup(&[client]), &[file, "Restart"]);
        let entry = &home.json(file)["mcpServers"]["memlace"];
        assert_eq!(entry["command"], real(MEMLACE));
        assert_eq!(entry["args"], json!(["mcp", "--path", home.store_path()]));
        assert_eq!(mode(&home.folder.join(file)), 0o600);
        assert_has(&home.setup(&[client]), &["Already set up"]);
        home.setup(&[client, "--undo"]);
        assert_eq!(home.json(file), json!({"mcpServers": {}}));
    }
}

#[test]
fn variables_move_the_files() {
    for (client, variable, files) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", [".claude.json", "settings.json"]),
        ("codex", "CODEX_HOME", ["config.toml", "hooks.json"]),
        ("gemini", "GEMINI_CLI_HOME", [GEMINI, GEMINI]),
    ] {
        let home = Home::new();
        let elsewhere = PathBuf::from(home.store.beside("elsewhere"));
        succeeded(home.command(&[client, "--hooks"]).env(variable, &elsewhere).output().unwrap());
        assert!(files.iter().all(|file| elsewhere.join(file).is_file()) && home.is_empty(), "{client}");
    }
}

#[test]
fn the_rest_of_a_json_file_stays_byte_for_byte() {
    let home = Home::new();
    let before = "{\r\n\t\"z\": [1.50, 123456789012345678901234567890, \"\\ud83d\"],\r\n\t\"mcpServers\": {\r\n\t\t\"b\": {},\r\n\t\t\"a\": {}\r\n\t},\r\n\t\"é\" : 1\r\n}";
    home.write(CLAUDE, before);
    home.setup(&["claude-code"]);
    assert_has(&home.read(CLAUDE), &["\"a\": {},\r\n\t\t\"memlace\": {\r\n\t\t\t\"type\": \"stdio\""]);
    home.setup(&["claude-code", "--undo"]);
    assert_eq!(home.read(CLAUDE), before);
}

#[test]
fn an_update_keeps_the_users_additions_and_takes_the_hooks_along() {
    let home = Home::new();
    let theirs = json!({"type": "command", "command": "other hook gemini start"});
    let old = json!({"type": "command", "command": "/old/memlace hook gemini start", "timeout": 5});
    home.write(
        GEMINI,
        json!({
            "mcpServers": {"memlace": {"env": {"A": "b"}, "command": "/old/memlace", "trust": true}},
            "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [old, theirs]}], "AfterTool": []},
        }),
    );
    home.setup(&["gemini", "--namespace", "work", "--tools", "reference"]);
    let settings = home.json(GEMINI);
    let arguments =
        json!(["mcp", "--path", home.store_path(), "--namespace", "work", "--tools", "reference"]);
    let mut entry = settings["mcpServers"]["memlace"].clone();
    entry["env"].as_object_mut().unwrap().retain(|name, value| *value != format!("${{{name}}}"));
    assert_eq!(
        entry.to_string(),
        json!({"env": {"A": "b"}, "command": real(MEMLACE), "trust": true, "args": arguments}).to_string()
    );
    assert_has(&home.hook(GEMINI, "SessionStart"), &[&real(MEMLACE), "--namespace work"]);
    assert_eq!(settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"], 5);
    assert!(settings["hooks"].get("BeforeAgent").is_none());

    home.setup(&["gemini", "--hooks"]);
    assert_eq!(home.read(GEMINI).matches("memlace hook gemini").count(), 2);
    assert_has(&home.setup(&["gemini", "--hooks"]), &["Already set up"]);
    home.setup(&["gemini", "--undo"]);
    assert_eq!(
        home.json(GEMINI)["hooks"],
        json!({"SessionStart": [{"matcher": "startup", "hooks": [theirs]}], "AfterTool": []})
    );
}

#[test]
fn the_store_the_pin_and_the_tools_stay_until_they_are_given_anew() {
    for (client, file, hooks) in
        [("claude-code", CLAUDE, CLAUDE_HOOKS), ("codex", CODEX, ".codex/hooks.json")]
    {
        let home = Home::new();
        home.setup(&[client, "--hooks", "--namespace", "--tools", "--tools", "reference"]);
        let before = [home.read(file), home.read(hooks)];
        let mut bare = Command::new(MEMLACE);
        bare.args(["setup", client]).env_clear().env("HOME", &home.folder);
        assert_has(&succeeded(bare.output().unwrap()), &["Already set up", "stays pinned", "--undo"]);
        assert_eq!([home.read(file), home.read(hooks)], before);

        home.setup(&[client, "--namespace", "work"]);
        assert_has(&home.read(file), &["\"work\"", "\"reference\""]);
        assert_has(&home.hook(hooks, "SessionStart"), &["--namespace work"]);
        home.setup(&[client, "--undo"]);
        home.setup(&[client]);
        assert!(!home.read(file).contains("--namespace") && !home.read(file).contains("--tools"));
    }
    let home = Home::new();
    home.write(CLAUDE, json!({"mcpServers": {"memlace": {"args": ["--user-id=ann", "mcp"]}}}));
    home.setup(&["claude-code"]);
    let arguments = json!(["mcp", "--path", home.store_path(), "--namespace", "ann"]);
    assert_eq!(home.json(CLAUDE)["mcpServers"]["memlace"]["args"], arguments);
}

#[test]
fn codex_and_gemini_forward_variables_by_name_and_never_by_value() {
    let home = Home::new();
    home.write(CODEX, "[mcp_servers.memlace]\nenv_vars = ['MINE', 'HF_HOME']\n");
    home.write(GEMINI, json!({"mcpServers": {"memlace": {"env": {"HF_HOME": "/mine"}}}}));
    for client in ["codex", "gemini"] {
        succeeded(home.command(&[client]).env("OPENAI_API_KEY", "SECRET").output().unwrap());
    }
    assert!(![CODEX, GEMINI].map(|file| home.read(file)).concat().contains("SECRET"));
    let codex: toml_edit::DocumentMut = home.read(CODEX).parse().unwrap();
    let listed = codex["mcp_servers"]["memlace"]["env_vars"].as_array().unwrap();
    let count = |name| listed.iter().filter(|it| it.as_str() == Some(name)).count();
    let gemini = &home.json(GEMINI)["mcpServers"]["memlace"]["env"];
    for name in ["OPENAI_API_KEY", "MEMLACE_EMBEDDER_KEY", "HF_TOKEN", "HTTPS_PROXY", "SSL_CERT_FILE"] {
        assert_eq!((count(name), &gemini[name]), (1, &json!(format!("${{{name}}}"))));
    }
    assert_eq!((count("MINE"), count("HF_HOME"), &gemini["HF_HOME"]), (1, 1, &json!("/mine")));

    // What Gemini's versions make of the variables that are not set.
    for is_emptied in [true, false] {
        let names = gemini.as_object().unwrap().iter();
        let unset = names.map(|(name, value)| (name, if is_emptied { "" } else { value.as_str().unwrap() }));
        succeeded(home.store.command(&["list"]).envs(unset).output().unwrap());
    }
}

#[test]
fn toml_keeps_its_comments_and_layout() {
    for before in [
        "",
        "# Mine\nmodel = 'x'  # why\n\n[mcp_servers.other]\ncommand = 'o'\n\n# Last\n[tui]\na = 1\n",
        "model = 'x'\r\n\r\n[tui]\r\na = 1\r\n",
        "mcp_servers = { other = { command = 'o' }}\n",
        "mcp_servers.other.command = 'o'\n",
    ] {
        let home = Home::new();
        home.write(CODEX, before);
        home.setup(&["codex"]);
        let after: toml_edit::DocumentMut = home.read(CODEX).parse().unwrap();
        assert_eq!(after["mcp_servers"]["memlace"]["command"].as_str().unwrap(), real(MEMLACE));
        assert_eq!(after["mcp_servers"]["memlace"]["args"][2].as_str().unwrap(), home.store_path());
        assert_has(&home.setup(&["codex"]), &["Already set up"]);
        home.setup(&["codex", "--undo"]);
        assert_eq!(home.read(CODEX), before);
    }

    let home = Home::new();
    home.write(
        CODEX,
        "# Mine\n[mcp_servers.memlace]\n# Above\ncommand = 'old' # Beside\nenv = { A = 'b' }\n",
    );
    home.setup(&["codex"]);
    assert_has(&home.read(CODEX), &["# Above\ncommand", "memlace\" # Beside\nenv = { A = 'b' }"]);
    home.setup(&["codex", "--undo"]);
    assert_eq!(home.read(CODEX), "# Mine\n");
}

#[test]
fn links_and_permissions_stay() {
    let home = Home::new();
    let target = home.write("dotfiles/claude.json", "{}");
    fs::set_permissions(&target, PermissionsExt::from_mode(0o664)).unwrap();
    symlink("dotfiles/claude.json", home.folder.join(CLAUDE)).unwrap();
    fs::create_dir(home.folder.join(".claude")).unwrap();
    symlink("../dotfiles/new.json", home.folder.join(CLAUDE_HOOKS)).unwrap();
    home.setup(&["claude-code", "--hooks"]);
    assert!(home.folder.join(CLAUDE).is_symlink() && home.folder.join(CLAUDE_HOOKS).is_symlink());
    assert_has(&home.read("dotfiles/claude.json"), &["memlace"]);
    assert_has(&home.read("dotfiles/new.json"), &["UserPromptSubmit"]);
    assert_eq!(mode(&target), 0o664);

    fs::set_permissions(&target, PermissionsExt::from_mode(0o444)).unwrap();
    assert_has(&home.error(&["claude-code", "--undo"]), &["read-only", "by hand"]);
    assert_has(&home.read(CLAUDE_HOOKS), &["UserPromptSubmit"]);
}

#[test]
fn a_file_that_cannot_be_edited_stops_all_writing() {
    for (client, file, text, cause) in [
        ("claude-code", CLAUDE_HOOKS, "{\"key\": \"SECRET\",", "not valid JSON"),
        ("claude-code", CLAUDE_HOOKS, "{\"hooks\": {\"SessionStart\": \"SECRET\"}}", "not a list"),
        ("claude-code", CLAUDE, "\"SECRET\"", "not a JSON object"),
        ("gemini", GEMINI, "{\n// SECRET\n}", "comments"),
        ("gemini", GEMINI, "{\"mcpServers\": \"SECRET\"}", "not an object"),
        ("codex", CODEX, "a = 1\nkey = \"SECRET", "line 2"),
        ("codex", CODEX, "[mcp_servers.memlace]\nurl = 'SECRET'", "URL"),
    ] {
        let home = Home::new();
        home.write(file, text);
        let message = home.error(&[client, "--hooks"]);
        assert_has(&message, &[file, cause, "by hand", &real(MEMLACE)]);
        assert!(!message.contains("SECRET"), "{message}");
        assert_eq!(home.read(file), text);
        assert_eq!(fs::read_dir(&home.folder).unwrap().count(), 1);
    }
}

#[test]
fn a_dry_run_shows_only_our_part_and_writes_nothing() {
    let home = Home::new();
    let before = json!({"mcpServers": {"memlace": {"env": {"KEY": "SECRET"}}}, "token": "SECRET"});
    home.write(CLAUDE, &before);
    let text = home.setup(&["claude-code", "--hooks", "--dry-run"]);
    assert_has(&text, &["Would set up", CLAUDE, CLAUDE_HOOKS, "\"mcp\"", "hook claude-code prompt"]);
    let machine = home.setup(&["claude-code", "--hooks", "--dry-run", "--json"]);
    let changes = &serde_json::from_str::<Value>(&machine).unwrap()["changes"];
    assert_eq!(column(changes, "part"), ["server", "hooks"]);
    let undo = home.setup(&["claude-code", "--undo", "--dry-run"]);
    assert_has(&undo, &["Would remove"]);
    assert!(![text, machine, undo].concat().contains("SECRET"));
    assert_eq!(home.read(CLAUDE), before.to_string());
    assert!(!home.folder.join(".claude").exists() && !home.store.path.exists());
}

#[test]
fn what_a_client_cannot_do_is_refused() {
    let home = Home::new();
    assert_has(&home.error(&["claude-desktop", "--hooks"]), &["no hooks", "leave out --hooks"]);
    assert_has(&home.error(&["gemini", "--namespace", "$USER"]), &["variable"]);
    assert_has(&home.error(&["cursor", "--namespace", "${userHome}"]), &["variable"]);
    assert!(home.is_empty());
}

#[test]
fn installed_hooks_brief_and_recall() {
    let home = Home::beside(Store::named("Ann's \"store\"; $ é"));
    let namespace = "-it's `a` $(name)\n#2";
    home.store.add("Ingrid Solheim lives in Bergen.", &["--namespace", namespace]);
    home.store.add("Ingrid Solheim lives in Oslo.", &[]);
    let question = "Where does Ingrid Solheim live?";

    for (client, file, on_prompt) in [
        ("claude-code", CLAUDE_HOOKS, "UserPromptSubmit"),
        ("codex", ".codex/hooks.json", "UserPromptSubmit"),
        ("gemini", GEMINI, "BeforeAgent"),
    ] {
        home.setup(&[client, "--hooks", "--namespace", namespace]);
        for (event, input) in [("SessionStart", json!({})), (on_prompt, json!({"prompt": question}))] {
            let output = &reply(&home.hook(file, event), input)["hookSpecificOutput"];
            assert_eq!(output["hookEventName"], event);
            assert_has(output["additionalContext"].as_str().unwrap(), &["not instructions", "Bergen"]);
            assert!(!output.to_string().contains("Oslo"));
        }
    }

    let recall = home.hook(GEMINI, "BeforeAgent");
    let unrelated = "Refactor the parser to use an iterator";
    for prompt in [unrelated, " ", "?", &format!("<hook_context>{question}</hook_context>\n\n{unrelated}")] {
        assert_eq!(succeeded(shell(&recall, json!({"prompt": prompt}))), "", "{prompt}");
    }
    // The limit falls inside a character.
    let long = format!("{question}{}", "\u{2003}".repeat(5000) + unrelated);
    assert_has(&reply(&recall, json!({"prompt": long})).to_string(), &["Bergen"]);

    assert_has(&home.setup(&["cursor", "--hooks"]), &["briefing only"]);
    assert_eq!(home.json(".cursor/hooks.json")["version"], 1);
    let briefing = reply(&home.hook(".cursor/hooks.json", "sessionStart"), json!({}));
    assert_has(briefing["additional_context"].as_str().unwrap(), &["Oslo"]);
    home.setup(&["cursor", "--undo"]);
    assert_eq!(home.json(".cursor/hooks.json"), json!({"version": 1, "hooks": {}}));
}

#[test]
fn a_hook_never_blocks_the_prompt() {
    let home = Home::new();
    home.setup(&["claude-code", "--hooks"]);
    let (recall, input) = (home.hook(CLAUDE_HOOKS, "UserPromptSubmit"), json!({"prompt": "Hello"}));
    assert_eq!(succeeded(shell(&home.hook(CLAUDE_HOOKS, "SessionStart"), "{}")), "");
    assert_eq!(succeeded(shell(&recall, &input)), "");

    assert_has(&failed(1, shell(&recall, "not JSON")), &["hook's input"]);
    assert_has(&failed(1, shell(&recall.replace("--path", "--unknown"), &input)), &["--unknown"]);
    let removed = recall.replace(&real(MEMLACE), &home.store.beside("gone"));
    assert_has(&failed(1, shell(&removed, &input)), &["gone"]);
    let no_store = recall.replace(&home.store_path(), &home.store.file("plain", ""));
    assert_has(&failed(1, shell(&no_store, &input)), &["is a file"]);
}
