"""A person who talks to agents and runs commands, for the tests of the promises in docs/privacy.md."""

import os
import uuid
from datetime import UTC, datetime

from app.core.clock import Clock
from app.core.hosts.caller_rule import Request
from app.core.system.folders import Folders
from tests.agent.client import DirectClient
from tests.promises.folders import make_project
from tests.support import ClaudeLog, Machine, append_records, remove_folder, use_home

START = int(datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp() * 1000)
MINUTE = 60_000


class DshSession:
    def __init__(self, machine, folder, id, time):
        self._log = machine.session(folder, id=id, start=time)
        self._log.step = 1000

    def say(self, word, time):
        """Put the word into a prompt, a command, its output, the reasoning and the reply."""
        log = self._log
        log.time = time
        log.user(f"remark {word}")
        log.result(log.call("bash", {"command": f"echo {word}"}), word)
        log.assistant(f"noted {word}", reasoning=f"about {word}")

    def set_title(self, title):
        self._log.event("session/title", title=title)


class ClaudeSession:
    def __init__(self, machine, folder, id, time):
        self._log = ClaudeLog(machine, folder, id, time)

    def say(self, word, time):
        """Put the word into a prompt, a command, its output, the reasoning and the reply."""
        log = self._log
        log.time = time
        call_id = uuid.uuid4().hex
        log.add("user", f"remark {word}")
        log.add(
            "assistant", [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": f"echo {word}"}}]
        )
        log.add("user", [{"type": "tool_result", "tool_use_id": call_id, "content": word}])
        thought = {"type": "thinking", "thinking": f"about {word}"}
        log.add("assistant", [thought, {"type": "text", "text": f"noted {word}"}])

    def set_title(self, title):
        append_records(self._log.path, {"type": "ai-title", "aiTitle": title})


SESSION_TYPES = {"dsh": DshSession, "claude": ClaudeSession}


class RootsClient(DirectClient):
    """A client of no known host, which tells the server its folder."""

    def __init__(self, root):
        super().__init__()
        self._root = str(root)

    def text(self, tool, **arguments):
        request = Request(tool, arguments, meta={}, client="editor", time=self._memory.clock.now(), roots=[self._root])
        return self._runner.run(self._service.answer(request, ask_roots=None))


def ask_as_agent(folder, tool, **arguments):
    """Return the answer that an agent gets whose server was started for this folder."""
    with DirectClient(folder) as client:
        return client.call(tool, **arguments)


class Person:
    """Talks and runs commands in one home folder, by a clock that moves a minute with each."""

    def __init__(self, home, monkeypatch):
        self.now = START
        self._monkeypatch = monkeypatch
        monkeypatch.setattr(Clock, "now", lambda _clock: self.now)
        self.use_home(home)

    def use_home(self, home):
        home.mkdir(exist_ok=True)
        use_home(self._monkeypatch, home)
        self.home = home
        self.machine = Machine(home)

    def path(self, name):
        return self.home / "work" / name

    def project(self, name="app", kind="repository", word=None):
        """Make a project. With a `word`, that is said in it and stored."""
        folder = make_project(self.path(name), kind)
        if word:
            self.talk(folder, word)
            self.run("sync")
        return folder

    def talk(self, folder, word, host="claude"):
        """Start a session, and return it."""
        session = SESSION_TYPES[host](self.machine, folder, str(uuid.uuid4()), self.now + MINUTE)
        self.go_on(session, word)
        return session

    def go_on(self, session, word):
        self.now += MINUTE
        session.say(word, self.now)

    def run(self, *arguments, **options):
        self.now += MINUTE
        return self.machine.run(*arguments, **options)

    def stored(self):
        """Sync, and return the stored words by the path of their workspace below ~/work. Checks the dry run too."""
        files_before = self._files()
        planned = self.machine.ask("sync", "--dry-run")
        assert self._files() == files_before
        assert self.machine.ask("sync") == planned
        words = {}
        for row in self.machine.exported():
            if row["role"] != "assistant":
                path = row["workspace"].removeprefix(f"{self.path('')}{os.sep}").replace(os.sep, "/")
                words.setdefault(path, []).append(row["text"].removeprefix("remark "))
        return {path: sorted(listed) for path, listed in words.items()}

    def _files(self):
        return {path: path.read_bytes() for path in self.home.rglob("*") if path.suffix in (".json", ".jsonl", ".zst")}

    def agent_finds(self, folder, word):
        """Whether an agent in the folder finds the word. Its server may be started for the folder, or ask for it."""
        given = ask_as_agent(folder, "memory_search", query=word)
        with RootsClient(folder) as client:
            asked = client.call("memory_search", query=word)
        assert given["found"] == asked["found"]
        return given["found"]

    def lose_cache(self):
        remove_folder(Folders.of_user().cache)

    def lose_config(self):
        remove_folder(Folders.of_user().config)
