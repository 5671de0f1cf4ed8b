"""Shared by the tests of forgetting and of redacting anew."""

import importlib
import json
import pkgutil
import sys
from datetime import UTC, datetime

import app.core
from app.core import records
from app.core.store import cache
from app.core.text.secrets import redact as redact_module
from tests.support import Machine, append_records, remove_folder, use_home

# In May 2024, so before any clock that runs the tests.
START = 1_715_000_000_000
MARK = "[REDACTED:secret]"


class Rules:
    """Stands in for the redaction rules. Each `change` is like installing a release with other rules."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self._version = records.REDACTION
        # A module that is imported later would keep the patched values for good.
        for module in pkgutil.walk_packages(app.core.__path__, "app.core."):
            importlib.import_module(module.name)

    def change(self, *secrets):
        """From now on, exactly these strings are secrets."""

        def redact(text):
            for secret in secrets:
                text = text.replace(secret, MARK)
            return text

        self._version += 1
        old_redact = redact_module.redact
        for name, module in list(sys.modules.items()):
            if name.startswith("app.core.") and getattr(module, "redact", None) is old_redact:
                self._monkeypatch.setattr(module, "redact", redact)
            if name.startswith("app.core.") and hasattr(module, "REDACTION"):
                self._monkeypatch.setattr(module, "REDACTION", self._version)
        self._monkeypatch.setattr(cache, "VERSION", f"cache-3.{self._version}")


def switch_to(name, machine, monkeypatch):
    """Return the machine of this name, on which all commands run from now on."""
    home = machine.home.parent / name
    home.mkdir(exist_ok=True)
    use_home(monkeypatch, home)
    return Machine(home)


def forget(machine, text, *options):
    machine.run("sync")
    return machine.ask("forget", "--text", text, *(options or ["--all"]), "--yes")


def run_command(log, command, output="ok"):
    log.result(log.call("bash", {"command": command}), output)


def reply_in_blocks(claude_log, *texts):
    for text in texts:
        claude_log.add("assistant", [{"type": "text", "text": text}], message={"id": "reply"})


def codex_session(machine, session, prompt, title):
    """Write a Codex log with one prompt, and give it a title in Codex's title file."""
    stamp = datetime.fromtimestamp(START / 1000, UTC).isoformat()
    meta = {"id": session, "cwd": str(machine.workspace())}
    append_records(
        machine.home / f".codex/sessions/2024/05/06/rollout-{session}.jsonl",
        {"type": "session_meta", "timestamp": stamp, "payload": meta},
        {"type": "event_msg", "timestamp": stamp, "payload": {"type": "user_message", "message": prompt}},
    )
    return append_records(machine.home / ".codex/session_index.jsonl", {"id": session, "thread_name": title})


def remove_logs(machine):
    for name in (".dsh", ".claude", ".codex"):
        if (machine.home / name).exists():
            remove_folder(machine.home / name)


def remove_records(machine, kind):
    """Delete all "packs", "pins" or "raw" archives."""
    for folder in list(machine.home.rglob(kind)):
        remove_folder(folder)


def export_file(machine, name):
    machine.run("sync")
    machine.run("export", "--all", "--out", machine.home / name)
    return machine.home / name


def backup_file(machine, name):
    machine.run("sync")
    machine.run("backup", machine.home / name)
    return machine.home / name


def pack_ids(machine):
    return list(dict.fromkeys(row["packageId"] for row in machine.exported() if row["packageId"]))


def expanded(machine):
    """The text of every event that `expand` shows."""
    return [event["text"] for pack_id in pack_ids(machine) for event in machine.ask("expand", pack_id)["events"]]


def commands(machine):
    return [action["text"] for row in machine.exported() for action in row.get("actions", [])]


def titles(machine):
    return {row["sessionId"]: row["title"] for row in machine.exported()}


def pin_tags(machine, workspace="main"):
    return [pin["tags"] for pin in machine.ask("pins", "-w", machine.workspace(workspace))["pins"]]


def assert_gone(machine, *words):
    """Neither `read`, `expand`, a search, an export nor any of our files has one of the words."""
    machine.run("sync")
    readings = [machine.ask("read", pack_id) for pack_id in pack_ids(machine)]
    shown = json.dumps([machine.exported(), readings, expanded(machine)], ensure_ascii=False).lower()
    for word in words:
        assert word.lower() not in shown
        assert machine.ask("search", f'"{word}"', "--all")["hits"] == []
        assert machine.files_holding(word) == []
