//! The person's own set-up of Codex and opencode holds in a team, and is never changed by one.

use std::path::Path;

use paneteam_tests::{ONE_TOOL_SERVER, Sandbox, bash, json};

use super::{result_of, team_with_alice, tell};

/// Codex keeps notes on its interface in the same file, whoever starts it.
fn settings_in(sandbox: &Sandbox, file: &Path) -> String {
    sandbox.read(file).unwrap().split("[tui").next().unwrap().trim().to_owned()
}

#[test]
fn codex_keeps_its_instructions_and_servers() {
    let sandbox = Sandbox::new();
    let server = sandbox.install_script("own-server", ONE_TOOL_SERVER);
    let file = sandbox.home().join(".codex/config.toml");
    let own = format!(
        "developer_instructions = 'Answer in French.'\n{}\n[mcp_servers.own]\ncommand = {server:?}\n\
         args = ['lookup']\nrequired = true\nomit_tools_from = ['deferred', 'code_mode']\n",
        settings_in(&sandbox, &file)
    );
    sandbox.write(&file, &own);
    sandbox.write(sandbox.home().join(".codex/AGENTS.md"), "I like short answers.");
    sandbox.write("AGENTS.md", "We indent with tabs.");
    team_with_alice(&sandbox, "codex", &[]);

    let request = tell(&sandbox, "Hello there.");

    for kept in ["Answer in French.", "I like short answers.", "We indent with tabs."] {
        assert!(request.context.contains(kept), "{kept}");
    }
    assert!(request.offers("lookup") && request.offers("SendMessage"), "{:?}", request.tools);
    assert!(!request.offers("spawn_agent"), "{:?}", request.tools);
    sandbox.cli(&["stop"]).ok();
    assert_eq!(settings_in(&sandbox, &file), own.trim());
}

#[test]
fn opencode_keeps_its_instructions_servers_plugins_and_denials() {
    let sandbox = Sandbox::new();
    let server = sandbox.install_script("own-server", ONE_TOOL_SERVER);
    let plugin = r#"export default async () => ({
        "experimental.chat.system.transform": async (_, { system }) => { system.push("From my plugin.") },
    })"#;
    sandbox.opencode_settings(json!({
        // opencode itself adds this key to a file that lacks it.
        "$schema": "https://opencode.ai/config.json",
        "instructions": [sandbox.write("style.md", "Answer in French.")],
        "plugin": [sandbox.write("mine.js", plugin)],
        "mcp": {"own": {"type": "local", "command": [server, "lookup"]}},
        "permission": {"bash": {"touch *": "deny"}},
    }));
    sandbox.write("AGENTS.md", "We indent with tabs.");
    let file = sandbox.home().join(".config/opencode/opencode.json");
    let before = sandbox.read(&file);
    sandbox.start_team("headless");
    let loosest = ["--permission-mode", "bypassPermissions"];
    sandbox.cli(&["spawn", "alice", "--agent", "opencode"]).args(&loosest).ok();

    let refusal = result_of(&sandbox, bash("touch forbidden"));

    assert_eq!(sandbox.read("forbidden"), None, "{refusal}");
    let request = sandbox.model.nth("alice", 0);
    for kept in ["Answer in French.", "From my plugin.", "We indent with tabs."] {
        assert!(request.context.contains(kept), "{kept}");
    }
    assert!(request.offers("lookup") && request.offers("SendMessage"), "{:?}", request.tools);
    sandbox.cli(&["stop"]).ok();
    assert_eq!(sandbox.read(&file), before);
}
