import os
import shutil
import sys
import threading
import time

import pytest

from app.core.operations import following
from app.core.operations.following import Follower
from app.core.operations.memory import Memory
from app.core.operations.recording import found_workspaces, start_recording
from app.core.recording import backlog, scanner, watcher
from app.core.system import files, polling
from tests.support import DAY, ClaudeLog, git, remove_folder


def pack_sizes(machine):
    ids = [row["packageId"] for row in machine.exported()]
    return [ids.count(id) for id in dict.fromkeys(ids)]


def test_nothing_is_recorded_before_consent(machine):
    machine.talk("端口 8188")
    before = set(machine.home.rglob("*"))
    assert machine.ask("sync", "--dry-run") == {"sessions": 1, "messages": 2, "problems": []}
    assert set(machine.home.rglob("*")) == before
    assert "sync" in machine.search("端口")["problems"][0]["remedy"]
    assert not (machine.workspace() / ".memory-calendar").exists()
    machine.run("sync")
    assert machine.ask("sync", "--dry-run")["messages"] == 0
    assert machine.found("nginx") == []
    machine.talk("nginx", id="later")
    assert machine.found("nginx") == ["later"]


def test_an_unticked_workspace_waits_until_it_is_ticked(machine):
    machine.talk("kept")
    machine.talk("private", workspace="diary")
    with Memory() as memory:
        assert {w.name: w.folder for w in found_workspaces(memory)} == {
            name: str(machine.workspace(name) / ".memory-calendar") for name in ("main", "diary")
        }
        start_recording(memory, [str(machine.workspace("diary"))])
    assert machine.texts() == ["kept", "OK."]
    machine.run("config", "skipped", machine.workspace("diary"), "--remove")
    assert "private" in machine.texts()


@pytest.mark.parametrize("pattern", ["secret-*", "~/work/secret-*", "work/secret-a/", "**/work/secret-a/**"])
def test_excluded_folders_are_never_recorded(machine, pattern):
    running = machine.talk("earlier", workspace="secret-a")
    machine.run("sync")
    machine.run("config", "exclude", "other")
    machine.run("config", "exclude", pattern)
    running.turn("hidden", "hidden")
    machine.talk("hidden", workspace="secret-a/deep")
    machine.talk("open", workspace="secrets")
    assert sorted(machine.texts()) == ["OK.", "OK.", "earlier", "open"]


def test_packs_end_at_a_pause_and_keep_their_id_as_they_grow(machine):
    log = machine.talk("one")
    machine.run("sync")
    first = machine.exported()[0]["packageId"]
    log.turn("two", "OK.")
    log.time += 2 * 3_600_000 + 1
    log.turn("three", "OK.")
    assert (pack_sizes(machine), machine.exported()[0]["packageId"]) == ([4, 2], first)


def test_a_long_session_is_cut_before_prompts_and_a_huge_message_stays_whole(machine):
    log = machine.session()
    for number in range(70):
        log.turn(f"question {number}", "answer")
    huge = "word 中文 " * 120_000 + "needleatend"
    log.turn(huge, "OK.")
    machine.run("sync")
    assert pack_sizes(machine) == [120, 21, 1]
    assert huge in machine.texts()
    hit = machine.search("needleatend")["hits"][0]
    assert (
        "needleatend"
        in machine.ask("read", hit["packageId"], "--cursor", hit["cursor"], "--chars", 2000)["messages"][0]["text"]
    )


def test_checkpoints_fire_once_and_survive_a_rebuild(machine):
    log = machine.session()
    for pressure in (0.3, 0.5, 0.6, 0.9, 0.95):
        log.turn("go", "on", pressure)
    log.event("compaction/end")
    log.event("compaction/end", error="failed")
    log.turn("go", "on", 0.72)
    log.turn("go", "on", 0.1)
    machine.run("sync")
    machine.run("checkpoint", "-w", machine.workspace())
    log.turn("after", "it")

    def reasons():
        return [checkpoint["reason"] for checkpoint in machine.ask("checkpoints", "--all")["checkpoints"]]

    assert (reasons(), pack_sizes(machine)) == (["50", "85", "compaction", "70", "manual"], [4, 4, 2, 2, 2, 2])
    remove_folder(machine.home / ".cache")
    assert (reasons(), pack_sizes(machine)) == (["50", "85", "compaction", "70", "manual"], [4, 4, 2, 2, 2, 2])


def test_the_context_window_comes_from_a_setting_where_the_log_has_none(machine):
    machine.run("config", "context-windows", "small-*=1000")
    log = ClaudeLog(machine, machine.workspace())
    log.add("user", "hi")
    log.add("assistant", "a", message={"model": "large", "usage": {"input_tokens": 900}})
    log.add(
        "assistant", "b", message={"model": "small-1", "usage": {"input_tokens": 100, "cache_read_input_tokens": 650}}
    )
    machine.run("sync")
    assert [checkpoint["reason"] for checkpoint in machine.ask("checkpoints", "--all")["checkpoints"]] == ["70"]


def test_secrets_reach_no_file_and_no_output(machine):
    secret = "sk-" + "a1B2c3D4" * 5
    log = machine.session()
    log.user("x" * 45 + f" 用{secret}这个 deploy")
    log.result(log.call("bash", {"command": f"deploy --key {secret}"}), f"KEY={secret}")
    log.result(log.call("mcp__memory__memory_search", {"query": secret}), "{}")
    log.assistant(f"Using {secret}", reasoning=secret)
    log.event("session/title", title=f"Key {secret}")
    machine.run("config", "raw-archive", "true", "-w", machine.workspace())
    machine.run("sync")
    pack = machine.exported()[0]["packageId"]
    shown = machine.run("expand", pack).out + machine.run("export", "--all").out + str(machine.search("deploy"))
    assert "[REDACTED:" in shown
    assert secret[:12] not in shown
    assert machine.files_holding(secret[3:12]) == []


def test_a_missing_log_folder_takes_and_doubles_nothing(machine):
    machine.talk("kept")
    machine.run("sync")
    away = (machine.home / ".dsh").rename(machine.home / "away")
    assert (machine.ask("sync")["problems"], machine.texts()) == ([], ["kept", "OK."])
    away.rename(machine.home / ".dsh")
    assert machine.ask("sync")["messages"] == 0


def test_more_log_folders(machine, monkeypatch):
    machine.talk("moved by variable")
    monkeypatch.setenv("DSH_HOME", str((machine.home / ".dsh").rename(machine.home / "elsewhere")))
    ClaudeLog(machine, machine.workspace()).turn("added in the settings")
    machine.run("config", "log-folders", (machine.home / ".claude").rename(machine.home / "share"))
    assert machine.ask("sync")["sessions"] == 2


def test_a_subfolder_and_a_worktree_join_their_repository(machine):
    top = machine.workspace("repo")
    sub = machine.workspace("repo/src")
    git(top, "init")
    git(top, "commit", "--allow-empty", "-m", "start")
    git(top, "worktree", "add", machine.home / "tree")
    forged = machine.workspace("forged")
    shutil.copy(machine.home / "tree/.git", forged)
    git(machine.home, "init")
    for number, folder in enumerate((sub, machine.home / "tree", forged, machine.workspace("plain"))):
        ClaudeLog(machine, folder, f"c{number}").turn(f"said {number}")
    machine.run("sync")

    def homes():
        return {row["sessionId"]: os.path.basename(row["workspace"]) for row in machine.exported()}

    assert homes() == {"c0": "repo", "c1": "repo", "c2": "forged", "c3": "plain"}
    machine.talk("DSH takes the folder as it is", workspace="repo/src", id="dsh")
    machine.run("sync")
    remove_folder(machine.home / ".cache")
    assert homes() == {"c0": "repo", "c1": "repo", "c2": "forged", "c3": "plain", "dsh": "src"}
    assert len(machine.exported()) == 10


@pytest.mark.parametrize("events", ["delivered", "refused", "silent"])
def test_following_stores_each_turn_and_announces_only_fresh_checkpoints(machine, monkeypatch, events):
    def refuse(*_arguments, **_options):
        raise OSError(28, "inotify watch limit reached")

    if events == "refused":
        monkeypatch.setattr(watcher.Observer, "schedule", refuse)
    elif events == "silent":
        monkeypatch.setattr(watcher.Watcher, "on_any_event", lambda *_arguments: None)
    monkeypatch.setattr(backlog, "CHEAP_SCAN_SECONDS", 0)
    monkeypatch.setattr(following, "TICK_SECONDS", 0.05)
    machine.run("sync")
    with Memory() as memory:
        follower = Follower(memory)
        deadline = threading.Timer(30, follower.stop)
        deadline.start()
        reports = follower.reports()
        assert next(reports).messages == 0
        machine.session(days_ago=3).turn("old", "news", pressure=0.6)  # the log folder appears only now
        assert next(report for report in reports if report.messages).checkpoints == []
        machine.session(days_ago=0).turn("new", "turn", pressure=0.6)
        assert [c.reason for c in next(report for report in reports if report.checkpoints).checkpoints] == ["50"]
        machine.run("checkpoint", "-w", machine.workspace())
        assert [c.reason for c in next(report for report in reports if report.checkpoints).checkpoints] == ["manual"]
        deadline.cancel()
        reports.close()


def test_expand_covers_one_pack_and_starts_near_it(machine):
    log = machine.session(days_ago=5)
    for number in range(3):
        log.user(f"prompt {number}")
        log.result(log.call("read", {"file_path": "a"}), os.urandom(400_000).hex())
        log.result(log.call("mcp__memory__memory_read", {"packageId": "x"}), "OUR-OWN")
        log.assistant(f"reply {number}", reasoning=f"thought {number}")
        log.time += DAY
    machine.run("sync")
    pack = machine.exported()[-1]["packageId"]
    events = []
    cursor = "0"
    while cursor:
        page = machine.ask("expand", pack, "--cursor", cursor)
        events = events + page["events"]
        cursor = page["next"]
    assert [e["text"] for e in events if e["kind"] in ("user", "reasoning", "assistant")] == [
        "prompt 2",
        "thought 2",
        "reply 2",
    ]
    assert sum(len(event["text"]) for event in events if event["kind"] == "tool-result") == 800_000


def test_the_raw_archive_outlives_the_log(machine):
    log = machine.session()
    log.user("before it was turned on")
    log.assistant("one", reasoning="THOUGHT")
    machine.run("sync")
    assert machine.files_holding("THOUGHT") == []
    machine.run("config", "raw-archive", "on", "-w", machine.workspace())
    log.result(log.call("bash", {"command": "ls"}), "OUTPUT")
    pack = machine.exported()[0]["packageId"]
    from_log = machine.ask("expand", pack)
    remove_folder(machine.home / ".dsh")
    assert machine.ask("expand", pack) == from_log | {"source": "archive"}
    assert [event["text"] for event in from_log["events"]][1::3] == ["THOUGHT", "OUTPUT"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_log_whose_name_is_not_text_stops_nothing_else(machine):
    log = ClaudeLog(machine, machine.workspace()).turn("kept")
    shutil.copy(log.path, log.path.with_name(os.fsdecode("副本.jsonl".encode("gbk"))))
    assert "not valid UTF-8" in machine.ask("sync")["problems"][0]["reason"]
    assert machine.texts() == ["kept", "OK."]


def test_a_brain_that_cannot_be_written_stops_no_other(machine, monkeypatch):
    def write(path, *arguments, **options):
        if "locked" in path.parts and "packs" in path.parts:
            raise PermissionError(13, "Permission denied", str(path))
        real(path, *arguments, **options)

    real = files.write_atomically
    machine.talk("refused", workspace="locked")
    machine.talk("kept", workspace="open")
    with monkeypatch.context() as patched:
        patched.setattr(files, "write_atomically", write)
        assert [problem["path"] for problem in machine.ask("sync")["problems"]] == [str(machine.workspace("locked"))]
        assert machine.texts() == ["kept", "OK."]
    assert "refused" in machine.texts()


@pytest.mark.parametrize(
    ("prompt", "given", "stored"),
    [
        ("use SECRET now", "use ghp_a1B2c3D4a1B2", "use [REDACTED:"),
        ("SECRET is it", "ghp_a1B2c3D4a1B2", "[REDACTED:"),
        ("SECRET is it", "A token for CI", "A token for CI"),
    ],
)
def test_a_title_cut_inside_a_secret_keeps_none_of_it(machine, prompt, given, stored):
    log = machine.talk(prompt.replace("SECRET", "ghp_" + "a1B2c3D4" * 4 + "e5F6"))
    machine.run("sync")
    log.event("session/title", title=given)
    assert machine.exported()[0]["title"].startswith(stored)
    assert machine.files_holding("a1B2c3D4") == []


def test_among_many_logs_every_format_is_still_found(machine, monkeypatch):
    monkeypatch.setattr(scanner, "MANY", 0)
    machine.run("sync")
    usual = machine.talk("usual")
    older = machine.talk("older")
    older.path.rename(older.path.with_name("session.v3.jsonl.zstd"))
    assert machine.texts() == ["usual", "OK.", "older", "OK."]
    usual.path.with_name("session.v9.jsonl").write_text('{"type":"session","version":9,"id":"x"}\n')
    assert "format 9" in machine.ask("sync")["problems"][0]["reason"]


@pytest.mark.parametrize("jump", [3600, -3600])
def test_a_check_is_due_at_once_after_sleep_or_a_clock_change(monkeypatch, jump):
    pace = polling.PollInterval(30, 60)
    later = time.time() + jump
    pace.use_shortest_pause()
    assert not pace.is_due
    monkeypatch.setattr(polling.time, "time", lambda: later)
    assert pace.is_due
