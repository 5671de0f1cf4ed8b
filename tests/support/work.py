"""Stores invented packs whose events have exact times, for tests of reports."""

from datetime import date

from app.core.records import REDACTION, Action, Message, ModelCall, Pack, pack_id
from tests.support.clocks import time_of

# The two days before that of `FIXED_CLOCK`.
MONDAY = date(2027, 6, 14)
TUESDAY = date(2027, 6, 15)
MINUTE = 60_000


class Work:
    """Builds one pack. Each event happens at `time`, which `wait` moves on."""

    def __init__(self, session="s", day=MONDAY, hour=10, minute=0, host="claude-code"):
        self.session = session
        self.host = host
        self.time = time_of(day, hour, minute)
        self._messages = []
        self._actions = []
        self._calls = []

    def wait(self, minutes):
        self.time += round(minutes * MINUTE)
        return self

    def user(self, text="Fix the webhook"):
        return self._say("user", text)

    def reply(self, text="The webhook is now idempotent."):
        return self._say("assistant", text)

    def edit(self, path, outcome="passed"):
        return self._act("edit", str(path), outcome)

    def commit(self, text):
        return self._act("commit", text, "")

    def call(self, id, tokens, model="opus"):
        self._calls.append(ModelCall(id, self.time, model, tokens))
        return self

    def store(self, machine, workspace="main"):
        """Store the pack in a workspace, which a conversation of long ago makes known."""
        machine.talk("Hello", workspace=workspace, days_ago=400)
        machine.run("sync")
        pack = Pack(
            id=pack_id(self.host, self.session, self._messages[0].id),
            host=self.host,
            session_id=self.session,
            messages=self._messages,
            actions=self._actions,
            calls=self._calls,
        )
        with machine.memory() as memory, memory.store.writing() as transaction:
            transaction.save_pack(memory.store.registry.at(str(machine.workspace(workspace))), pack)

    def _say(self, role, text):
        id = f"{self.session}-{self.time}-{len(self._messages)}"
        self._messages.append(Message(id, role, self.time, text, redaction=REDACTION))
        return self

    def _act(self, kind, text, outcome):
        id = f"{self.session}-{self.time}#{len(self._actions)}"
        self._actions.append(Action(id, self.time, kind, text, redaction=REDACTION, outcome=outcome))
        return self
