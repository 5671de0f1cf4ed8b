"""The table of the titles and stars that the person gave sessions."""

import msgspec

from app.core.records import Label, LabelKind
from app.core.store.catalog.database import Database, to_json
from app.core.store.catalog.sessions import SessionKey

_decode = msgspec.json.Decoder(Label).decode


class LabelTable:
    """Holds the latest label of each kind for a session in a brain, even if the brain has no pack of that session."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: SessionKey, kind: LabelKind) -> Label | None:
        labels = self._select("brain = ? AND host = ? AND session = ? AND kind = ?", *key, kind)
        return labels[0] if labels else None

    def of_brain(self, brain: str) -> list[Label]:
        return self._select("brain = ?", brain)

    def put(self, brain: str, label: Label) -> None:
        row = (brain, label.host, label.session_id, label.kind, label.file, to_json(label))
        self._database.run("REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?)", *row)

    def remove_file(self, brain: str, file: str) -> list[SessionKey]:
        """Remove the label that came from this file, if there is one, and return its session."""
        rows = self._database.rows("SELECT brain, host, session FROM labels WHERE brain = ? AND file = ?", brain, file)
        self._database.run("DELETE FROM labels WHERE brain = ? AND file = ?", brain, file)
        return [SessionKey(*row) for row in rows]

    def _select(self, condition: str, *values: object) -> list[Label]:
        records = self._database.column(f"SELECT record FROM labels WHERE {condition}", *values)
        return [_decode(record) for record in records]
