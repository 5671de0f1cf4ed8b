"""Files written by the real hosts."""

import json
import shutil

import pytest

from tests.support import SHARED, lay_out_sample, needs_samples, remove_folder

pytestmark = needs_samples
SAMPLES = SHARED / "samples"
MARKERS = ("REASONING", "TOOL-OUTPUT", "INJECTED-RULE", "COMPACTION-SUMMARY")


def lay_out_dsh(machine, version):
    for name in ("alpha", "项目-beta"):
        machine.workspace(name)
    lay_out_sample(SAMPLES / "dsh" / version, machine.home / ".dsh", {"/srv/demo": machine.home / "work"})
    sessions = json.loads((machine.home / ".dsh/expected.json").read_bytes())["sessions"]
    return [session for session in sessions if session["origin"] != "subagent" and session["messages"]]


def by_session(rows):
    sessions = {}
    for row in rows:
        sessions.setdefault(row["sessionId"], []).append((row["role"], row["text"]))
    return sessions


def own_messages(sessions):
    return {s["id"]: [(m["role"], m["text"]) for m in s["messages"] if not m.get("inherited")] for s in sessions}


@pytest.mark.parametrize("version", ["0.1.1rc1", "0.1.5rc1", "0.2.1rc2"])
def test_dsh_gives_exactly_what_was_said(machine, version):
    sessions = lay_out_dsh(machine, version)
    assert machine.ask("sync")["problems"] == []
    rows = machine.exported()
    assert by_session(rows) == own_messages(sessions)
    assert {(r["sessionId"], r["title"], r["workspace"]) for r in rows} == {
        (s["id"], s["title"], s["cwd"]) for s in sessions
    }
    assert [path for marker in MARKERS for path in machine.files_holding(marker, exact=True)] == []

    first = next(row for row in rows if "ComfyUI" in row["text"])
    events = machine.ask("expand", first["packageId"])["events"]
    assert any(e["kind"] == "reasoning" and "REASONING" in e["text"] for e in events)
    assert any(e["kind"] == "tool-result" and "TOOL-OUTPUT" in e["text"] for e in events)

    assert machine.ask("sync") == {"sessions": 0, "messages": 0, "problems": []}
    remove_folder(machine.home / ".cache")
    assert machine.ask("sync")["messages"] == 0
    remove_folder(machine.home / ".dsh")
    remove_folder(machine.home / ".cache")
    assert machine.exported() == rows
    assert first["sessionId"] in machine.found("我之前问过 ComfyUI 端口吗？", workspace="alpha")
    assert machine.ask("expand", first["packageId"])["source"] == "pack"


def test_dsh_checkpoints_follow_the_log(machine):
    lay_out_dsh(machine, "0.2.1rc2")
    machine.run("sync")
    listed = machine.ask("checkpoints", "-w", machine.workspace("项目-beta"))["checkpoints"]
    assert [checkpoint["reason"] for checkpoint in listed] == ["50", "70", "85", "compaction"]


@pytest.mark.parametrize(
    ("host", "run", "target"),
    [
        ("claude-code", "ran-2.1.358", ".claude"),
        ("codex", "ran-0.177.4", ".codex"),
        ("codex", "ran-0.130.0-legacy", ".codex"),
        ("codex", "ran-0.130.0-migrated", ".codex"),
    ],
)
def test_other_hosts_give_exactly_what_was_said(machine, host, run, target):
    lay_out_sample(SAMPLES / host / run, machine.home / target, {"/srv/code": machine.home / "work"})
    listed = json.loads((SAMPLES / host / "expected.json").read_bytes())["sessions"]
    assert machine.ask("sync")["problems"] == []
    rows = machine.exported()
    assert by_session(rows) == own_messages(s for s in listed if s["file"].startswith(run + "/") and "origin" not in s)
    events = machine.ask("expand", next(r for r in rows if "记住" in r["text"])["packageId"])["events"]
    assert {"user", "reasoning", "assistant", "tool-call", "tool-result"} <= {event["kind"] for event in events}
    assert "RECALLED" not in json.dumps(events)
    assert "compaction" in [checkpoint["reason"] for checkpoint in machine.ask("checkpoints", "--all")["checkpoints"]]


def test_codex_log_migrated_in_place_adds_nothing(machine):
    for run, added in (("ran-0.130.0-legacy", 7), ("ran-0.130.0-migrated", 0)):
        lay_out_sample(SAMPLES / "codex" / run, machine.home / ".codex", {})
        assert machine.ask("sync")["messages"] == added
    reasons = [checkpoint["reason"] for checkpoint in machine.ask("checkpoints", "--all")["checkpoints"]]
    assert reasons == ["85", "compaction"]


def test_codex_titles_come_from_its_index(machine):
    lay_out_sample(SAMPLES / "codex/ran-0.177.4", machine.home / ".codex", {})
    row = json.loads((machine.home / ".codex/session_index.jsonl").read_text("utf-8").splitlines()[-1])
    machine.run("sync")
    assert {line["title"] for line in machine.exported() if line["sessionId"] == row["id"]} == {row["thread_name"]}


@pytest.mark.parametrize(
    ("path", "target"),
    [(path, ".claude/projects/p") for path in sorted(SAMPLES.glob("claude-code/public/*/*"))]
    + [(path, ".codex/sessions/2026/01/01") for path in sorted(SAMPLES.glob("codex/public/*/*"))],
    ids=lambda value: getattr(value, "name", ""),
)
def test_public_logs_are_read_or_their_faults_named(machine, path, target):
    (machine.home / target).mkdir(parents=True)
    shutil.copy(path, machine.home / target)
    machine.run("config", "brains-in-data-folder", "true")  # they name real folders, such as /tmp
    report = machine.ask("sync")
    assert report["messages"] > 0
    assert bool(report["problems"]) == (path.stem in ("edge_cases", "truncated"))


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("c[hl]a*[ti]/**/*.json")), ids=lambda path: path.name)
def test_chat_exports_import_once(machine, path):
    workspace = machine.workspace()
    assert machine.ask("import", path, "-w", workspace)["messages"] > 0
    assert machine.ask("import", path, "-w", workspace)["messages"] == 0
    assert not [text for text in machine.texts() if "HIDDEN" in text or "ABANDONED" in text]


@pytest.mark.parametrize("plugin_first", [False, True])
def test_old_plugin_opens_beside_the_logs(machine, plugin_first):
    sessions = lay_out_dsh(machine, "0.2.1rc2")
    alpha = machine.workspace("alpha")
    gamma = machine.workspace("gamma")
    lay_out_sample(SAMPLES / "plugin", alpha, {"/srv/demo": machine.home / "work"})
    theirs = {path: path.read_bytes() for path in alpha.rglob("*") if path.is_file()}
    machine.talk("said while the plugin had it muted", workspace="gamma")
    if plugin_first:
        assert machine.found("Friday", workspace="alpha")[0] == "pin-mvoutf5z-5939c8"
    assert machine.ask("sync")["problems"] == []

    rows = machine.exported()
    stored = by_session(rows)
    expected = own_messages(sessions)
    assert {id: stored[id] for id in expected} == expected
    assert len(stored.keys() - expected.keys() - {None}) == 2
    assert len(stored[None]) == 2
    assert {path: path.read_bytes() for path in theirs} == theirs
    status = {row["path"]: row for row in machine.ask("status")["workspaces"]}
    assert (status[str(gamma)]["muted"], status[str(gamma)]["messages"]) == (True, 0)
    assert status[str(alpha)]["brains"] == [str(alpha)]
    assert status[str(alpha)]["offeredLinks"] == [str(machine.workspace("项目-beta"))]

    machine.run("unpin", "pin-mvoutf5z-5939c8", "-w", alpha)
    remove_folder(machine.home / ".cache")
    assert len(machine.exported()) == len(rows) - 1
