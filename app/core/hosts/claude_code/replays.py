"""Recognizes the earlier messages that Claude Code writes into a log again, under new ids.

Equal text can be two real messages. A replayed one also has its original's time, or the id that the model's provider
gave to the reply or the call. A prompt has no such id, so one with a new time is told by the reply that follows it.
"""

from itertools import islice
from zlib import crc32

from msgspec import Struct

from app.core.hosts.base import LogEvent

# A fingerprint is a number by which a message is recognized. Each message has two: one by its time, one by its id. A
# replay starts at the session's start or not far back, so the first and the latest fingerprints are kept.
FIRST_FINGERPRINTS = 80
MAX_FINGERPRINTS = 400
DROPPED_AT_ONCE = 80
# A fingerprint's low bits are a checksum of the text. Its high bits are a checksum of the id, or the time's low bits.
CHECKSUM_BITS = 32
TIME_MASK = 2**32 - 1


class Replays(Struct, omit_defaults=True, gc=False):
    # Used as a set that keeps its order.
    fingerprints: dict[int, int] = {}
    # The time of the latest message that was no replay.
    latest_time: int = 0
    # Whether the last message was a replay.
    is_replaying: bool = False
    # The line of the last message, if it is a prompt that repeats an earlier one at a new time.
    repeated_prompt: int = 0
    # The lines of such prompts that have turned out to be replays.
    replayed_prompts: list[int] = []

    def is_replay(self, message: LogEvent, line: int, provider_id: str) -> bool:
        """Take note of the log's next message, and return whether it is a replay."""
        # The role is the checksum's start value, so that a prompt and a reply with the same text differ.
        checksum = crc32(message.text.encode(), message.kind == "user")
        by_time = (message.time & TIME_MASK) << CHECKSUM_BITS | checksum
        by_id = crc32(provider_id.encode()) << CHECKSUM_BITS | checksum if provider_id else checksum
        fingerprints = self.fingerprints
        is_repeated = by_id in fingerprints
        is_known = by_time in fingerprints or (is_repeated and provider_id)
        if is_known or (self.is_replaying and message.time < self.latest_time):
            if self.repeated_prompt and provider_id:
                self.replayed_prompts.append(self.repeated_prompt)
            self.repeated_prompt = 0
            self.is_replaying = True
            return True

        self.is_replaying = False
        self.repeated_prompt = line if is_repeated and message.kind == "user" else 0
        if not self.repeated_prompt and message.time > self.latest_time:
            self.latest_time = message.time
        fingerprints[by_time] = 0
        fingerprints[by_id] = 0
        if len(fingerprints) > MAX_FINGERPRINTS:
            for fingerprint in list(islice(fingerprints, FIRST_FINGERPRINTS, FIRST_FINGERPRINTS + DROPPED_AT_ONCE)):
                del fingerprints[fingerprint]
        return False

    def covers(self, time: int) -> bool:
        """Return whether a record of this time goes on with a replay: it is older than the last real message."""
        return self.is_replaying and time < self.latest_time

    def remove_replayed_prompts(self, events: list[LogEvent]) -> None:
        if self.replayed_prompts:
            lines = set(self.replayed_prompts)
            events[:] = [event for event in events if event.line not in lines or event.kind != "user"]
            self.replayed_prompts = []
