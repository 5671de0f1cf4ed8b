"""The table of problems met while storing, which every process reports until they are solved."""

import os
from collections.abc import Sequence

from app.core.errors import Problem
from app.core.hosts.storage import log_file
from app.core.store.catalog.database import LIST, Database

_IN_NOTE_FILES = "path LIKE '%.md'"


class ProblemTable:
    """Looks up and changes problems. A path has at most one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def current(self) -> list[Problem]:
        """The problems that are lasting, or whose paths still exist."""
        rows = self._database.rows("SELECT path, reason, remedy, lasting FROM problems ORDER BY path")
        problems = []
        for path, reason, remedy, lasting in rows:
            if lasting or os.path.lexists(path) or os.path.lexists(log_file(path)):
                problems.append(Problem(path, reason, remedy))
        return problems

    def in_note_files(self, brains: Sequence[str]) -> list[Problem]:
        query = f"SELECT path, reason, remedy FROM problems WHERE brain IN {LIST} AND {_IN_NOTE_FILES}"
        return [Problem(*row) for row in self._database.rows(query, list(brains))]

    def paths_outside_brains(self) -> list[str]:
        """The paths of the problems that belong to no workspace, such as logs whose start cannot be read."""
        return self._database.column("SELECT path FROM problems WHERE brain = ''")

    def put(self, brain: str, problem: Problem, *, lasting: bool = False) -> None:
        """Store a problem. It is reported while its path exists or, if it is `lasting`, until `doctor --fix`."""
        query = "REPLACE INTO problems VALUES (?, ?, ?, ?, ?)"
        self._database.run(query, problem.path, brain, problem.reason, problem.remedy, lasting)

    def remove(self, path: str) -> None:
        self._database.run("DELETE FROM problems WHERE path = ?", path)

    def remove_in_note_files(self, brain: str) -> None:
        self._database.run(f"DELETE FROM problems WHERE brain = ? AND {_IN_NOTE_FILES}", brain)

    def remove_lasting(self) -> None:
        self._database.run("DELETE FROM problems WHERE lasting")
