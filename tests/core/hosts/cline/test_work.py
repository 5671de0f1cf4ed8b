"""Outcomes, changed lines and model calls in Cline's sessions."""

import json

from app.core.records import Tokens
from tests.core.hosts.cline.test_parser import message, prompt, result, write
from tests.core.hosts.pi.logs import text
from tests.core.hosts.stored import changed_lines, endings, events, model_calls


def test_a_call_has_failed_if_one_of_its_commands_has(machine):
    fine = {"query": "ls", "result": "a.txt", "success": True}
    failed = {"query": "ls b", "result": "no lamp", "error": "Command exited with code 2", "success": False}
    aborted = {"query": "make", "error": "Command failed: Command was aborted", "success": False}
    missed = json.dumps({"query": "edit:a.py", "error": 'No "lamp" in it', "success": False})
    denied = result('{"error":"Tool was denied by user"}') | {"is_error": True}
    results = [result([fine]), result([fine, failed]), result([aborted]), result(missed), denied]
    log = write(machine, message(1, "user", *results))
    assert endings("cline", log) == ["passed", "failed", "refused", "failed", "refused"]
    assert events("cline", log, "tool-result")[3].text == 'No "lamp" in it'


def test_an_edits_diff_is_counted_with_the_lines_that_it_leaves_out(machine):
    diff = "Edited\n```diff\n-1: a\n+1: b\n... diff truncated (4 more removed, 7 more added lines) ...\n```"
    edit = result({"query": "edit:C:/a.py", "result": diff, "success": True})
    assert changed_lines("cline", write(machine, message(1, "user", edit))) == [{"C:/a.py": (8, 5)}]


def test_each_reply_is_a_model_call(machine):
    metrics = {"inputTokens": 130, "outputTokens": 5, "cacheReadTokens": 100, "cacheWriteTokens": 20}
    log = write(
        machine,
        message(1, "assistant", text("Hi"), modelInfo={"id": "m"}, metrics=metrics),
        message(2, "assistant", text("Uncounted"), modelInfo={"id": "local"}),
    )
    assert model_calls("cline", log) == [("m", Tokens(10, 5, 100, 20)), ("local", None)]


def test_the_manifests_branch_comes_before_the_messages(machine):
    log = write(machine, prompt(1, "Go"))
    manifest = log.with_name("c1.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"metadata": {"git": {"branch": "lamps"}}}))
    assert [event.text for event in events("cline", log, "branch", "user")] == ["lamps", "Go"]


def test_the_present_branch_is_not_given_to_talk_from_before_a_mute(machine):
    def talk(branch, *prompts):
        manifest = write(machine, *prompts).with_name("c1.json")
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"metadata": {"git": {"branch": branch}}}))

    talk("lamps", prompt(1, "Go"))
    machine.run("sync")
    machine.run("mute", "-w", machine.workspace())
    talk("heron", prompt(1, "Go"), prompt(2, "Muted"))
    machine.run("unmute", "-w", machine.workspace())
    machine.remove_cache()
    machine.run("sync")
    assert [row["branch"] for row in machine.exported()] == ["lamps"]
