"""Follows the prompts that are typed while the assistant is working.

Such a prompt is queued. It is then sent as the next prompt, taken back for editing, or handed to the running turn.
Older versions log the last kind only when it is queued, and newer ones again as an attachment.
"""

from msgspec import Struct

MAX_QUEUED_PROMPTS = 20
# From this version of Claude Code on, a prompt handed to the running turn is logged again. Before it, it may not be.
LOGS_ATTACHMENTS_SINCE = (2, 1, 100)


class PromptQueue(Struct, omit_defaults=True, gc=False):
    """The queued prompts. Each is kept as its timestamp, because a parser's saved fields must not quote the log."""

    waiting: list[str] = []
    # Those that were handed to the running turn since the last reply.
    handed_over: list[str] = []

    def apply(self, operation: str, timestamp: str) -> None:
        if operation == "enqueue":
            self.waiting = [*self.waiting, timestamp][-MAX_QUEUED_PROMPTS:]
        elif operation == "popAll":
            self.waiting = []
        elif self.waiting:
            oldest = self.waiting.pop(0)
            if operation == "remove":
                self.handed_over = [*self.handed_over, oldest][-MAX_QUEUED_PROMPTS:]

    def take_handed_over(self) -> list[str]:
        timestamps = self.handed_over
        self.handed_over = []
        return timestamps
