"""Follows a Claude Code session from folder to folder.

The `cwd` of its records also changes with the shell's `cd`, so that alone is no move. /cd is logged as a "relocated"
record, which is then repeated from time to time, even after the session is resumed in a folder that it had left.
"""

from msgspec import Struct

MAX_FORMER_FOLDERS = 10


class Moves(Struct, omit_defaults=True, gc=False):
    folder: str = ""
    former_folders: list[str] = []
    # What the last "relocated" record said.
    relocated: str = ""
    # The `cwd` of the last record that had one.
    cwd: str = ""

    def on_relocated(self, folder: str) -> bool:
        """Return whether the session has moved."""
        if folder == self.relocated:
            return False
        self.relocated = folder
        return self._move_to(folder)

    def on_changed_cwd(self, cwd: str) -> bool:
        """Return whether the session has moved back to a former folder."""
        self.cwd = cwd
        return cwd in self.former_folders and self._move_to(cwd)

    def _move_to(self, folder: str) -> bool:
        if folder == self.folder:
            return False
        others = [former for former in self.former_folders if former != folder]
        self.former_folders = [*others, self.folder][-MAX_FORMER_FOLDERS:]
        self.folder = folder
        return True
