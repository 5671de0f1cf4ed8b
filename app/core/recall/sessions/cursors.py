"""The cursors of a reading. They count from the start of a pack, so they stay valid while a session grows.

In full, a cursor is `pack/message+action:offset`. All parts but the message may be left out.
"""

import re
from typing import NamedTuple

from app.core.paging import cursor_at, parse_cursor

_PACK = re.compile(r"(pk-[0-9a-f]{14})/(?=.)")
_ACTION = re.compile(r"([0-9]+)\+([1-9][0-9]{0,8})(?=:|$)")


class Cursor(NamedTuple):
    """A place in a pack."""

    # The pack's id if a whole session is read, and otherwise empty.
    pack: str = ""
    # The position of a message in the pack.
    message: int = 0
    # 0 for that message itself, 1 for the first action after it, and so on.
    action: int = 0
    # How many characters of the message or action were shown already.
    offset: int = 0

    @classmethod
    def parse(cls, text: str | None) -> "Cursor":
        """Raises `UserError` if the text is no cursor. None means the very start."""
        rest = text or ""
        pack_id = ""
        action_number = 0
        if pack := _PACK.match(rest):
            pack_id = pack[1]
            rest = rest[pack.end() :]
        if action := _ACTION.match(rest):
            action_number = int(action[2])
            rest = action[1] + rest[action.end() :]
        message, offset = parse_cursor(rest)
        return cls(pack_id, message, action_number, offset)

    def __str__(self) -> str:
        message, colon, offset = cursor_at(self.message, self.offset).partition(":")
        pack = f"{self.pack}/" if self.pack else ""
        action = f"+{self.action}" if self.action else ""
        return f"{pack}{message}{action}{colon}{offset}"
