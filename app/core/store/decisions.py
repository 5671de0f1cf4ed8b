"""The user's own record of what must never be stored again, in any workspace: what was forgotten or said while muted.

Each brain also holds the tombstones for its own content, so that forgetting reaches a machine that syncs the brain.
"""

import os
from contextlib import suppress
from pathlib import Path

from app.core.records import TOMBSTONE_FILE, Tombstone
from app.core.store.brain import BrainFolder
from app.core.store.brain_files import decode, encode
from app.core.store.locating.routes import Routes
from app.core.store.silences.notes import SilenceNotes
from app.core.store.tombstones import Forgotten
from app.core.system import files
from app.core.system.versioned import Versioned

ROUTES_FILE = "routes.jsonl"
# Holds a file for each `forget` that has not reached all its brains yet.
_UNFINISHED_FOLDER = "forgetting"


class _Forgetting(Versioned, kw_only=True):
    """One `forget`. It is a single file, so that a crash cannot leave it begun in only some workspaces."""

    # By workspace id.
    tombstones: dict[str, Tombstone]


class Decisions:
    """The routes, tombstones and notes on silences in the data folder. A caller that writes holds the writing lock."""

    def __init__(self, path: Path) -> None:
        self.folder = BrainFolder(path)
        self.routes = Routes(path / ROUTES_FILE)
        self.silences = SilenceNotes(self.folder)
        # The tombstones that have been read, by file name, and all of them together.
        self._tombstones: dict[str, Tombstone] = {}
        self._forgotten = Forgotten()

    def tombstones(self) -> dict[str, Tombstone]:
        """Every tombstone, by file name."""
        self.forgotten()
        return self._tombstones

    def forgotten(self) -> Forgotten:
        """All tombstones together. The same object grows as tombstones are added."""
        for name in self.folder.names_in("tombstones") - self._tombstones.keys():
            data = self.folder.read(name) if TOMBSTONE_FILE.fullmatch(name) else None
            with suppress(ValueError):  # A damaged file is restored from its brain, when that is next read.
                if data is not None:
                    self._add(name, decode(name, data, Tombstone))
        for forgetting in self._unfinished().values():
            for tombstone in forgetting.tombstones.values():
                self._add(tombstone.file, tombstone)
        return self._forgotten

    def keep(self, name: str, tombstone: Tombstone) -> None:
        """Store a tombstone durably, under the name that it has in a brain."""
        data = encode(name, tombstone)
        if self.folder.read(name) != data:
            files.make_private_folder(self.folder.path)
            files.remove_leftovers(self.folder.path / "tombstones")
            self.folder.write(name, data)
        self._add(name, tombstone)

    def begin_forgetting(self, tombstones: dict[str, Tombstone]) -> None:
        """Durably note the tombstone that each workspace, by id, must get. After this, a crash cannot undo `forget`."""
        name = f"{_UNFINISHED_FOLDER}/{os.urandom(8).hex()}.json.zst"
        files.make_private_folder(self.folder.path)
        self.folder.write(name, encode(name, _Forgetting(tombstones=tombstones)))

    def owed(self) -> dict[str, list[Tombstone]]:
        """The tombstones that their brains may lack or may not have applied yet, by workspace id."""
        owed: dict[str, list[Tombstone]] = {}
        for forgetting in self._unfinished().values():
            for workspace_id, tombstone in forgetting.tombstones.items():
                owed.setdefault(workspace_id, []).append(tombstone)
        return owed

    def mark_delivered(self, workspace_id: str) -> None:
        """Note that the workspace's brain has its `owed` tombstones, and that what they cover is erased from it."""
        for name, forgetting in self._unfinished().items():
            if not forgetting.tombstones.pop(workspace_id, None):
                continue
            if forgetting.tombstones:
                self.folder.write(name, encode(name, forgetting))
            else:
                self.folder.remove(name)

    def _add(self, name: str, tombstone: Tombstone) -> None:
        self._tombstones[name] = tombstone
        self._forgotten.add(name, tombstone)

    def _unfinished(self) -> dict[str, _Forgetting]:
        unfinished = {}
        for name in self.folder.names_in(_UNFINISHED_FOLDER):
            data = self.folder.read(name) if name.endswith(".json.zst") else None
            with suppress(ValueError):
                if data is not None:
                    unfinished[name] = decode(name, data, _Forgetting)
        return unfinished
