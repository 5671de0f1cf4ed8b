"""Keeps the settings' two lists of left-out folders, which are not recorded, in step with renames.

`skipped` holds the paths of single workspaces. `exclude` holds patterns of folders, and covers all below them.
An entry that is taken off a list is noted as "lifted", so that restoring a backup does not bring it back.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.core.settings import Exclusions, Settings
from app.core.store.workspaces import Lifted, Registry, Workspace
from app.core.system.json_file import JsonFile
from app.core.system.paths import is_within, rebased


class LeftOutFolders:
    """Reads and changes the two lists. `FolderTracker` finds the folders on them, and says when one has moved."""

    def __init__(self, home: Path, settings: JsonFile[Settings], registry: Registry) -> None:
        self._home = home
        self._settings = settings
        self._registry = registry
        self._exclusions: Exclusions | None = None

    def exclusions(self) -> Exclusions:
        """The current exclusions. Looking up a workspace changes them if its folder has moved."""
        settings = self._settings.read()
        if not self._exclusions or self._exclusions.settings is not settings:
            self._exclusions = Exclusions(settings, self._home)
        return self._exclusions

    def includes(self, workspace: Workspace, start_folder: str) -> bool:
        """Whether a session is left out, by its workspace or by its start folder, under its old or its new name."""
        exclusions = self.exclusions()
        if exclusions.leaves_out(workspace.path, start_folder):
            return True
        if not exclusions.settings.skipped and not exclusions.settings.exclude:
            return False
        for ancestor in map(str, (Path(start_folder), *Path(start_folder).parents)):
            moved = self._registry.formerly_at(ancestor)
            if moved and is_within(moved.path, workspace.path):
                if exclusions.leaves_out(workspace.path, rebased(start_folder, ancestor, moved.path)):
                    return True
        return False

    @contextmanager
    def editing(self) -> Iterator[Settings]:
        """Yield the settings for a change, and note the entries that it takes off the two lists as lifted."""
        with self._settings.edit() as settings:
            before = Lifted(skipped=list(settings.skipped), exclude=list(settings.exclude))
            yield settings
        if (settings.skipped, settings.exclude) != (before.skipped, before.exclude):
            self.note_lifted(before)

    def note_lifted(self, entries: Lifted) -> None:
        """Add the entries to the lifted ones, and drop from those any that are in the settings."""
        settings = self._settings.read()
        with self._registry.file.edit() as listing:
            lifted = listing.lifted
            lifted.skipped = sorted({*lifted.skipped, *entries.skipped} - set(settings.skipped))
            lifted.exclude = sorted({*lifted.exclude, *entries.exclude} - set(settings.exclude))

    def carry_over(self, workspace: Workspace, new_path: str) -> None:
        """If a workspace is left out, leave it out at another path too."""
        exclusions = self.exclusions()
        must_exclude = exclusions.excludes(workspace.path) and not exclusions.excludes(new_path)
        # A folder that is not a workspace yet is skipped with the project that it lies in.
        leaves_skipped_project = exclusions.skips_above(workspace.path) and not exclusions.skips_above(new_path)
        is_skipped = exclusions.skips(workspace.path) or (workspace.hidden and leaves_skipped_project)
        if must_exclude:
            with self._settings.edit() as settings:
                settings.exclude.append(new_path)
        if is_skipped and not exclusions.skips(new_path):
            with self._settings.edit() as settings:
                settings.skipped.append(new_path)

    def free(self, path: str) -> None:
        """Take a path off `skipped` after its folder has moved away. `exclude` stays: it covers any folder there."""
        if path in self._settings.read().skipped:
            with self.editing() as settings:
                settings.skipped = [skipped for skipped in settings.skipped if skipped != path]
