"""Reading files that the real hosts wrote. Each set of samples has an `expected.json` that lists what was said."""

import json
import shutil

import pytest

from tests.support import SHARED, lay_out_sample, needs_samples, remove_folder

pytestmark = needs_samples

SAMPLES = SHARED / "samples"
# The samples have these words in the kinds of text that must never be stored.
UNSTORED_MARKERS = ("REASONING", "TOOL-OUTPUT", "INJECTED-RULE", "COMPACTION-SUMMARY")
# Logs that people have published, each with the folder that its host would keep it in.
CLAUDE_PUBLIC_LOGS = [(path, ".claude/projects/p") for path in sorted(SAMPLES.glob("claude-code/public/*/*"))]
CODEX_PUBLIC_LOGS = [(path, ".codex/sessions/2026/01/01") for path in sorted(SAMPLES.glob("codex/public/*/*"))]
PUBLIC_LOGS_WITH_FAULTS = ("edge_cases", "truncated")
CHAT_EXPORTS = sorted(SAMPLES.glob("chatgpt/**/*.json")) + sorted(SAMPLES.glob("claude-ai/**/*.json"))
PLUGIN_PIN = "pin-mvoutf5z-5939c8"


def lay_out_dsh(machine, version):
    """Install the sample of a DSH version, and return the sessions that should be stored from it."""
    for name in ("alpha", "项目-beta"):
        machine.workspace(name)
    lay_out_sample(SAMPLES / "dsh" / version, machine.home / ".dsh", {"/srv/demo": machine.home / "work"})
    sessions = json.loads((machine.home / ".dsh/expected.json").read_bytes())["sessions"]
    return [session for session in sessions if session["origin"] != "subagent" and session["messages"]]


def stored_messages(rows):
    """Return the roles and texts of exported rows, by session. Pins are under None."""
    messages = {}
    for row in rows:
        messages.setdefault(row["sessionId"], []).append((row["role"], row["text"]))
    return messages


def expected_messages(sessions):
    """Return the roles and texts that the sessions did not inherit, by session."""
    messages = {}
    for session in sessions:
        own = [message for message in session["messages"] if not message.get("inherited")]
        messages[session["id"]] = [(message["role"], message["text"]) for message in own]
    return messages


def row_containing(rows, text):
    return next(row for row in rows if text in row["text"])


def checkpoint_reasons(machine, *options):
    return [checkpoint["reason"] for checkpoint in machine.ask("checkpoints", *options)["checkpoints"]]


@pytest.mark.parametrize("version", ["0.1.1rc1", "0.1.5rc1", "0.2.1rc2"])
def test_dsh_gives_exactly_what_was_said(machine, version):
    sessions = lay_out_dsh(machine, version)
    assert machine.ask("sync")["problems"] == []
    rows = machine.exported()
    assert stored_messages(rows) == expected_messages(sessions)
    stored_sessions = {(row["sessionId"], row["title"], row["workspace"]) for row in rows}
    assert stored_sessions == {(session["id"], session["title"], session["cwd"]) for session in sessions}
    for marker in UNSTORED_MARKERS:
        assert machine.files_holding(marker, exact=True) == []

    # What is not stored can be read from the log.
    comfy_row = row_containing(rows, "ComfyUI")
    events = machine.ask("expand", comfy_row["packageId"])["events"]
    assert any(event["kind"] == "reasoning" and "REASONING" in event["text"] for event in events)
    assert any(event["kind"] == "tool-result" and "TOOL-OUTPUT" in event["text"] for event in events)

    # Nothing is stored twice, even after the cache is lost.
    assert machine.ask("sync") == {"sessions": 0, "messages": 0, "problems": []}
    machine.remove_cache()
    assert machine.ask("sync")["messages"] == 0

    # What is stored outlasts the logs.
    remove_folder(machine.home / ".dsh")
    machine.remove_cache()
    assert machine.exported() == rows
    assert comfy_row["sessionId"] in machine.found("我之前问过 ComfyUI 端口吗？", workspace="alpha")
    assert machine.ask("expand", comfy_row["packageId"])["source"] == "pack"


def test_dsh_checkpoints_follow_the_log(machine):
    lay_out_dsh(machine, "0.2.1rc2")
    machine.run("sync")
    assert checkpoint_reasons(machine, "-w", machine.workspace("项目-beta")) == ["50", "70", "85", "compaction"]


@pytest.mark.parametrize(
    ("host", "sample", "root_name"),
    [
        ("claude-code", "ran-2.1.358", ".claude"),
        ("codex", "ran-0.177.4", ".codex"),
        ("codex", "ran-0.130.0-legacy", ".codex"),
        ("codex", "ran-0.130.0-migrated", ".codex"),
    ],
)
def test_other_hosts_give_exactly_what_was_said(machine, host, sample, root_name):
    lay_out_sample(SAMPLES / host / sample, machine.home / root_name, {"/srv/code": machine.home / "work"})
    all_sessions = json.loads((SAMPLES / host / "expected.json").read_bytes())["sessions"]
    # Only a subagent's session has an origin.
    sessions = [
        session for session in all_sessions if session["file"].startswith(f"{sample}/") and "origin" not in session
    ]

    assert machine.ask("sync")["problems"] == []
    rows = machine.exported()
    assert stored_messages(rows) == expected_messages(sessions)

    events = machine.ask("expand", row_containing(rows, "记住")["packageId"])["events"]
    assert {"user", "reasoning", "assistant", "tool-call", "tool-result"} <= {event["kind"] for event in events}
    assert "RECALLED" not in json.dumps(events)
    assert "compaction" in checkpoint_reasons(machine, "--all")


def test_a_codex_log_that_is_migrated_in_place_adds_nothing(machine):
    lay_out_sample(SAMPLES / "codex/ran-0.130.0-legacy", machine.home / ".codex", {})
    assert machine.ask("sync")["messages"] == 7

    lay_out_sample(SAMPLES / "codex/ran-0.130.0-migrated", machine.home / ".codex", {})
    assert machine.ask("sync")["messages"] == 0
    assert checkpoint_reasons(machine, "--all") == ["85", "compaction"]


def test_codex_titles_come_from_its_index(machine):
    lay_out_sample(SAMPLES / "codex/ran-0.177.4", machine.home / ".codex", {})
    index_lines = (machine.home / ".codex/session_index.jsonl").read_text("utf-8").splitlines()
    thread = json.loads(index_lines[-1])
    machine.run("sync")

    titles = {row["title"] for row in machine.exported() if row["sessionId"] == thread["id"]}
    assert titles == {thread["thread_name"]}


@pytest.mark.parametrize(
    ("path", "log_folder"), CLAUDE_PUBLIC_LOGS + CODEX_PUBLIC_LOGS, ids=lambda value: getattr(value, "name", "")
)
def test_public_logs_are_read_or_their_faults_named(machine, path, log_folder):
    (machine.home / log_folder).mkdir(parents=True)
    shutil.copy(path, machine.home / log_folder)
    # These logs name real folders, such as /tmp, which must not get a brain.
    machine.run("config", "brains-in-data-folder", "true")

    report = machine.ask("sync")
    assert report["messages"] > 0
    assert bool(report["problems"]) == (path.stem in PUBLIC_LOGS_WITH_FAULTS)


@pytest.mark.parametrize("path", CHAT_EXPORTS, ids=lambda path: path.name)
def test_chat_exports_import_once(machine, path):
    workspace = machine.workspace()
    assert machine.ask("import", path, "-w", workspace)["messages"] > 0
    assert machine.ask("import", path, "-w", workspace)["messages"] == 0
    assert not [text for text in machine.texts() if "HIDDEN" in text or "ABANDONED" in text]


@pytest.mark.parametrize("search_before_sync", [False, True])
def test_the_old_plugins_store_is_read_beside_the_logs(machine, search_before_sync):
    sessions = lay_out_dsh(machine, "0.2.1rc2")
    alpha = machine.workspace("alpha")
    gamma = machine.workspace("gamma")
    lay_out_sample(SAMPLES / "plugin", alpha, {"/srv/demo": machine.home / "work"})
    plugin_files = {path: path.read_bytes() for path in alpha.rglob("*") if path.is_file()}
    machine.talk("said while the plugin had it muted", workspace="gamma")
    if search_before_sync:
        assert machine.found("Friday", workspace="alpha")[0] == PLUGIN_PIN
    assert machine.ask("sync")["problems"] == []

    # The plugin adds two sessions that have no log, and two pins. Its files stay as they were.
    rows = machine.exported()
    stored = stored_messages(rows)
    pins = stored.pop(None)
    from_logs = expected_messages(sessions)
    assert {session: stored[session] for session in from_logs} == from_logs
    assert len(stored.keys() - from_logs.keys()) == 2
    assert len(pins) == 2
    assert {path: path.read_bytes() for path in plugin_files} == plugin_files

    # Its mute is taken over, and its link is only offered.
    status = {row["path"]: row for row in machine.ask("status")["workspaces"]}
    assert status[str(gamma)]["muted"] is True
    assert status[str(gamma)]["messages"] == 0
    assert status[str(alpha)]["brains"] == [str(alpha)]
    assert status[str(alpha)]["offeredLinks"] == [str(machine.workspace("项目-beta"))]

    # A pin that is removed does not come back from the plugin's store.
    machine.run("unpin", PLUGIN_PIN, "-w", alpha)
    machine.remove_cache()
    assert len(machine.exported()) == len(rows) - 1


@pytest.mark.parametrize("host", ["gemini", "qwen", "kimi", "copilot", "codebuddy"])
def test_hosts_with_appended_logs_give_exactly_what_was_said(machine, host):
    sample = SAMPLES / "more-hosts" / host
    lay_out_sample(sample / "home", machine.home, {})
    assert machine.ask("sync")["problems"] == []
    rows = machine.exported()
    assert stored_messages(rows) == expected_messages(json.loads((sample / "expected.json").read_bytes())["sessions"])
    assert checkpoint_reasons(machine, "--all") == ["compaction"]
    events = machine.ask("expand", row_containing(rows, "notes.txt。")["packageId"])["events"]
    assert any(event["kind"] == "reasoning" and "REASONING" in event["text"] for event in events)
    assert any(event["kind"] == "tool-result" and "TOOL-OUTPUT" in event["text"] for event in events)
