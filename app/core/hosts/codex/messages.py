"""Makes the messages of a Codex session, without the repetitions in its log.

Codex's own ids and line numbers change when it migrates a log to a newer format, so a message's id is made from its
turn and its text.
"""

import re
from typing import Any

from msgspec import Struct

from app.core.hosts.asking import digest, fields_in, plan_event, plan_id, text_in
from app.core.hosts.base import LogEvent
from app.core.hosts.codex import speech
from app.core.records import Role

# The turn ids that migration makes up for a log that has none. They are the same in every log.
MADE_UP_TURN = re.compile(r"rollout-\d+")


class Messages(Struct, omit_defaults=True, gc=False):
    """Makes message events, and spots repetitions. Its fields hold ids and digests, never a text."""

    # The id of the current turn, or else of the session.
    turn: str = ""
    # How often each message has occurred in this turn, by its digest.
    repeats: dict[str, int] = {}
    # The same two for a turn whose id is made up. They give a message's alias, its id in earlier releases of this
    # program.
    made_up_turn: str = ""
    made_up_repeats: dict[str, int] = {}
    # The digest of the latest prompt, and the ids of the latest plan and goal.
    last_prompt: str = ""
    plan: str = ""
    goal: str = ""
    # The digest of a goal's text, kept until the next prompt, which may repeat it.
    unrepeated_goal: str = ""
    has_voice: bool = False

    def start_turn(self, turn: str) -> None:
        self.made_up_repeats = {}
        if MADE_UP_TURN.fullmatch(turn):
            self.made_up_turn = turn
        else:
            self.made_up_turn = ""
            self.turn = turn
            self.repeats = {}

    def message(self, role: Role, texts: list[str], time: int) -> list[LogEvent]:
        """Return the events of a prompt or a reply."""
        text = "\n".join(texts)
        if role == "user":
            text = speech.without_ide_context(text)
        if not text.strip():
            return []
        message = LogEvent(role, _next_id(self.repeats, self.turn, role, text), time)
        if self.made_up_turn:
            message.alias = _next_id(self.made_up_repeats, self.made_up_turn, role, text)
        message.text = self._prompt_text(text) if role == "user" else self._reply_text(text)
        return [message] if message.text else []

    def said_through_call(self, role: Role, text: str, time: int, call_id: str) -> list[LogEvent]:
        """Return the event of a question or an answer."""
        return [LogEvent(role, digest(self.turn, role, call_id), time, text)] if text else []

    def plan_events(self, plan: str, time: int) -> list[LogEvent]:
        event = plan_event(plan, time)
        if not event.text or event.id == self.plan:
            return []
        self.plan = event.id
        return [event]

    def goal_events(self, role: Role, goal: Any, time: int) -> list[LogEvent]:
        """Return the event of a goal if it is new. Codex logs a goal again whenever its status or token use changes."""
        objective = text_in(goal, "objective").strip()
        if not objective:
            return []
        goal_id = f"goal-{digest(str(goal.get('createdAt', self.turn)), objective)}"
        if goal_id == self.goal:
            return []
        self.goal = goal_id
        if digest(objective) == self.last_prompt:
            return []
        self.unrepeated_goal = digest(objective)
        return [LogEvent(role, goal_id, time, objective)]

    def voice_events(self, item: Any, time: int) -> list[LogEvent]:
        """Return what was said aloud in an item of a voice chat."""
        transcript = fields_in(fields_in(item, "channels"), "voice_transcript") or item
        role = speech.ROLES.get(text_in(transcript, "role"))
        text = text_in(transcript, "text").strip()
        if not role or not text:
            return []
        self.has_voice = True
        message_id = digest(text_in(item, "realtime_session_id"), text_in(item, "id") or str(time))
        return [LogEvent(role, f"voice-{message_id}", time, text)]

    def _prompt_text(self, prompt: str) -> str:
        if self.has_voice and prompt.startswith(speech.SPOKEN_OPENING):
            return ""
        prompt = speech.unwrapped_prompt(prompt)
        self.last_prompt = digest(prompt.strip().removeprefix("/goal "))
        repeats_goal = self.last_prompt == self.unrepeated_goal
        self.unrepeated_goal = ""
        if repeats_goal:
            return ""
        # The desktop app and the IDE extension approve a plan with a line that is followed by the whole plan.
        approval, _, rest = prompt.partition("\n")
        return approval if self.plan and plan_id(rest) == self.plan else prompt

    def _reply_text(self, reply: str) -> str:
        proposal = speech.PROPOSED_PLAN.search(reply) if "<proposed_plan>" in reply else None
        if not proposal:
            return reply
        is_known = plan_id(proposal[1]) == self.plan
        self.plan = plan_id(proposal[1])
        return reply.replace(proposal[0], "" if is_known else proposal[1].strip()).strip()


def _next_id(repeats: dict[str, int], turn: str, role: Role, text: str) -> str:
    name = digest(turn, role, text)
    repeats[name] = repeats.get(name, 0) + 1
    return f"{name}-{repeats[name]}"
