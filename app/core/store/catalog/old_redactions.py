"""The table of packs and raw archives that the present redaction rules may treat differently."""

from typing import Literal

from app.core.store.catalog.database import Database

# Why a file that was redacted by older rules should be redacted again.
# "has-secrets": the present rules find a secret in it.
# "has-marks": it holds a `[REDACTED:…]` mark, which may hide text that the present rules would keep.
RedactionState = Literal["has-secrets", "has-marks"]


class OldRedactionTable:
    """Holds the `RedactionState` of each such file. Files are named by their paths inside the brain."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def state(self, brain: str, name: str) -> RedactionState | None:
        states = self._database.column("SELECT state FROM old_redactions WHERE brain = ? AND name = ?", brain, name)
        return states[0] if states else None

    def with_secrets(self) -> list[tuple[str, str]]:
        """The brain and the name of each file that holds a secret."""
        return self._database.rows("SELECT brain, name FROM old_redactions WHERE state = 'has-secrets' ORDER BY name")

    def put(self, brain: str, name: str, state: RedactionState | None) -> None:
        if state:
            self._database.run("REPLACE INTO old_redactions VALUES (?, ?, ?)", brain, name, state)
        else:
            self._database.run("DELETE FROM old_redactions WHERE brain = ? AND name = ?", brain, name)
