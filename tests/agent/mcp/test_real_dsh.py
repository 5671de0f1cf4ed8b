"""End to end against the real DSH. The scenarios share one host, each in workspaces of its own."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.core.clock import Clock
from tests.agent.dsh_host import LOW_PRESSURE, DshHost, answers, eventually, text, tool_use
from tests.support import Machine

pytestmark = pytest.mark.system_clock


def use_home(patch, home):
    """Point the environment at `home`, as `DshHost` does for the server that DSH starts."""
    for name in list(os.environ):
        if name.startswith(("XDG_", "DSH_", "CLAUDE", "CODEX")):
            patch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        patch.setenv(name, str(home))


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    """One DSH for the whole module, with the memory tools connected."""
    home = tmp_path_factory.mktemp("dsh").resolve() / "家 home"
    home.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        use_home(patch, home)
        Machine(home, Clock()).run("connect", "dsh", "--yes")
    with DshHost(home) as host:
        yield host


@pytest.fixture
def user(dsh, home, clock, monkeypatch):
    """The command line, in the shared host's home."""
    use_home(monkeypatch, dsh.home)
    return Machine(dsh.home, clock)


def sessions_of(answer):
    """Return the session of each hit, or the id of a pin or a note."""
    return [hit.get("sessionId") or hit["id"] for hit in answer["hits"]]


def test_a_new_session_finds_reads_and_expands_an_earlier_one(dsh, user):
    project = user.workspace("冰雪 游戏")
    dsh.session(project).say("部署文档放在哪里？", "在 docs 目录。")
    earlier = dsh.session(project)
    earlier.say("ComfyUI 部署用哪个端口？", tool_use("glob", pattern="*.workflow"), "用 8188 端口。")
    asking = dsh.session(project)
    found = asking.ask("上次 ComfyUI 部署的端口是多少来着？", "memory_search", query="上次 ComfyUI 部署的端口")
    assert sessions_of(found)[0] == earlier.id
    assert asking.id not in sessions_of(found)
    assert "没找到" in json.dumps(dsh.last_request["system"], ensure_ascii=False)

    pack_id = found["hits"][0]["packageId"]
    read_call = tool_use("memory_read", packageId=pack_id)
    expand_call = tool_use("memory_expand", packageId=pack_id)
    read, expanded = answers(asking.say("看原文", read_call, expand_call, "好。"))
    assert [message["text"] for message in read["messages"]] == ["ComfyUI 部署用哪个端口？", "用 8188 端口。"]
    assert expanded["source"] == "log"
    assert any(event["kind"] == "tool-call" and "*.workflow" in event["text"] for event in expanded["events"])


def test_workspaces_see_each_other_only_along_a_link(dsh, user):
    folders = {name: user.workspace(name) for name in "abc"}
    sessions = {name: dsh.session(folder) for name, folder in folders.items()}
    pin_ids = {}
    pack_ids = {}
    for name, session in sessions.items():
        pinned = session.ask("记住这个", "memory_pin", reply=f"The walrus of {name}.", text=f"walrus  {name}\n")
        pin_ids[name] = pinned["id"]
        (pack_hit,) = [hit for hit in user.search("walrus", workspace=name)["hits"] if hit["kind"] == "pack"]
        pack_ids[name] = pack_hit["packageId"]

    def seen_by(name):
        """Return the workspaces that a search finds, and check that the other tools see just the same ones."""
        calls = [tool_use("memory_search", query="walrus", limit=20), tool_use("memory_pins")]
        owners = []
        for owner in folders:
            calls.append(tool_use("memory_read", packageId=pack_ids[owner]))
            calls.append(tool_use("memory_read", packageId=pin_ids[owner]))
            calls.append(tool_use("memory_expand", packageId=pack_ids[owner]))
            owners += [owner, owner, owner]
        found, pins, *opened = answers(sessions[name].say("Look around.", *calls, "OK."))
        seen = sorted({os.path.basename(hit["brain"]) for hit in found["hits"]})
        assert sorted(pin["text"] for pin in pins["pins"]) == [f"walrus  {owner}\n" for owner in seen]
        assert ["error" not in answer for answer in opened] == [owner in seen for owner in owners]
        return seen

    assert seen_by("a") == ["a"]
    assert seen_by("b") == ["b"]

    user.run("brain", "link", folders["b"], "-w", folders["a"], "--yes")
    user.run("brain", "link", folders["c"], "-w", folders["b"], "--yes")
    assert seen_by("a") == ["a", "b"]
    assert seen_by("b") == ["b", "c"]
    assert seen_by("c") == ["c"]
    assert "error" in sessions["a"].ask("Delete it.", "memory_unpin", id=pin_ids["b"])


def test_sessions_that_call_at_once_never_get_each_others_answer(dsh, user):
    names = ["north", "south", "east"]
    sessions = {name: dsh.session(user.workspace(name)) for name in names}
    for name, session in sessions.items():
        session.ask("Remember this.", "memory_pin", text=name)

    def pin_or_error(name, arguments):
        answer = sessions[name].ask("What did I pin?", "memory_pins", **arguments)
        return answer["pins"][0]["text"] if "pins" in answer else answer["error"]

    with ThreadPoolExecutor() as pool:
        # Calls that differ in their arguments can always be told apart.
        different_arguments = [{"limit": 10}, {"limit": 15}, {"limit": 1}]
        assert list(pool.map(pin_or_error, names, different_arguments)) == names
        # Identical calls may be refused.
        same_arguments = [{}, {}, {}]
        for name, answer in zip(names, pool.map(pin_or_error, names, same_arguments), strict=True):
            assert answer == name or "the very same call" in answer


def test_a_subagent_sent_to_another_workspace_sees_only_its_parents(dsh, user):
    for name in ("parent", "elsewhere"):
        dsh.session(user.workspace(name)).say(f"The otter lives in {name}.", "Noted.")
    dsh.subagent_script += [(tool_use("memory_search", query="otter"), LOW_PRESSURE), (text("Looked."), LOW_PRESSURE)]
    task = tool_use("subagent", description="Look", prompt="Look it up.", cwd=str(user.workspace("elsewhere")))
    dsh.session(user.workspace("parent")).say("Where is the otter?", task, "OK.")

    def subagents_answers():
        return answers(record for record in dsh.records() if "otter lives" in json.dumps(record))

    (answer,) = eventually(subagents_answers)
    assert [hit["title"] for hit in answer["hits"]] == ["The otter lives in parent."]


def test_what_was_never_discussed_is_not_found_however_often_it_is_asked(dsh, user):
    project = user.workspace("never")
    first = dsh.session(project)
    first.say("数据库用什么？", "用 SQLite。")
    for session in (first, first, dsh.session(project)):
        reply = "没找到关于量子烤面包机的记录。"
        answer = session.ask("我之前问过量子烤面包机吗？", "memory_search", reply, query="量子烤面包机")
        assert answer == {
            "found": False,
            "intensity": 3,
            "escalated": True,
            "range": None,
            "hits": [],
            "reason": "not-found",
        }


def test_muting_stops_recording_and_recall_and_deletes_nothing(dsh, user):
    project = user.workspace("quiet")
    session = dsh.session(project)
    session.say("The heron comes first.", "Noted.")
    user.run("mute", "-w", project)
    session.say("The pelican is off the record.", "Noted.")
    calls = (
        tool_use("memory_search", query="heron"),
        tool_use("memory_pin", text="pelican"),
        tool_use("memory_timeline"),
    )
    miss, *refused = answers(session.say("Look.", *calls, "OK."))
    assert miss["reason"] == "muted"
    assert miss["hits"] == []
    assert all("muted" in answer["error"] for answer in refused)

    user.run("unmute", "-w", project)
    user.remove_cache()
    calls = (tool_use("memory_search", query="heron"), tool_use("memory_search", query="pelican"))
    heron, pelican = answers(session.say("And now?", *calls, "OK."))
    assert sessions_of(heron) == [session.id]
    assert not pelican["found"]
    assert "The pelican is off the record." not in user.texts()


def test_each_tier_a_compaction_and_a_request_make_one_checkpoint(dsh, user):
    project = user.workspace("long")
    session = dsh.session(project)
    for pressure in (0.3, 0.5, 0.55, 0.7, 0.85, 0.86, 0.95, 0.1):
        session.say("Go on. " * 100, "Going on.", pressure=pressure)
    dsh.session(project).say("A later session.", "OK.")
    (made,) = session.ask("存个检查点", "memory_checkpoint")["checkpoints"]
    listed = user.ask("checkpoints", "-w", project)["checkpoints"]
    assert [checkpoint["reason"] for checkpoint in listed] == ["50", "70", "85", "compaction", "manual"]
    assert {checkpoint["sessionId"] for checkpoint in listed} == {session.id}
    assert made["sessionId"] == session.id


def test_a_note_is_sedimented_found_and_used(dsh, user):
    project = user.workspace("tree")
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    session = dsh.session(project)
    lesson = f"迁移前先备份数据库，令牌是 {key}"
    assert "tree init" in session.ask("沉淀一下", "memory_sediment", content=lesson)["error"]
    user.run("tree", "init", "-w", project, "--yes")
    id = session.ask("沉淀一下", "memory_sediment", content=lesson, type="Lesson", title="先备份")["id"]
    written = (project / "MEMORY.md").read_text("utf-8")
    assert "## [P1] 先备份" in written
    assert key not in written

    later = dsh.session(project)
    (hit,) = later.ask("迁移要注意什么？", "memory_search", query="迁移 数据库")["hits"]
    assert hit["kind"] == "note"
    assert hit["id"] == id
    assert hit["confidence"] == 0.73
    assert later.ask("有用", "memory_use", id=id)["confidence"] == 0.81
    assert "error" in dsh.session(user.workspace("no tree")).ask("有用", "memory_use", id=id)


def test_disconnecting_takes_the_tools_away_and_an_old_session_gets_them_on_connecting(machine, home):
    config = home / ".dsh/cordis.patch.yml"
    config.parent.mkdir()
    config.write_text("[]\n")
    machine.run("connect", "dsh", "--yes")
    machine.run("disconnect", "dsh", "--yes")
    with DshHost(home) as dsh:
        old = dsh.session(machine.workspace())
        old.say("The badger sleeps in winter.", "Noted.")
        assert "read" in dsh.offered_tools
        assert [name for name in dsh.offered_tools if "memory" in name] == []
    machine.run("connect", "dsh", "--yes")
    with DshHost(home) as dsh:
        answer = dsh.resume(old.id).ask("When?", "memory_search", query="badger")
        assert sessions_of(answer) == [old.id]


def test_a_call_from_a_script_is_answered(machine, home):
    earlier = machine.talk("The badger sleeps in winter.")
    machine.run("connect", "dsh", "--yes")
    script = tool_use("run_code", code='await tools.mcp__memory__memory_search({query: "badger"})', description="Look")
    # In this mode the model calls tools from scripts that it writes.
    script_mode = {"id": "tools", "config": {"mode": "ptc"}}
    with DshHost(home, script_mode) as dsh:
        events = dsh.session(machine.workspace()).say("When?", script, "OK.")
    if "sandbox-unavailable" in json.dumps(events):
        pytest.skip("DSH runs scripts only in a sandbox, and this system offers none")
    (result,) = [event["data"] for event in events if event["type"] == "tool/ptc-dispatch"]
    assert sessions_of(json.loads(result["content"][0]["text"])) == [earlier.session]
