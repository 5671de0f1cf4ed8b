"""Keeps skipped and excluded folders left out when they are renamed or moved."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from app.core.settings import Exclusions, Settings
from app.core.store.locating import marks
from app.core.store.locating.marks import FolderMark
from app.core.store.workspaces import Registry
from app.core.system.json_file import JsonFile


class LeftOutFolders:
    """Remembers the marks of the folders that the settings leave out, and adds their new paths to the settings."""

    def __init__(self, home: Path, settings: JsonFile[Settings], registry: Registry) -> None:
        self._home = home
        self._settings = settings
        self._registry = registry
        self._exclusions: Exclusions | None = None

    def exclusions(self) -> Exclusions:
        """The exclusions as they are now. Finding a workspace may add to them."""
        settings = self._settings.read()
        if not self._exclusions or self._exclusions.settings is not settings:
            self._exclusions = Exclusions(settings, self._home)
        return self._exclusions

    @contextmanager
    def editing(self) -> Iterator[Settings]:
        """Yield the settings for a change by the person, and take note of any change to what they leave out."""
        with self._settings.edit() as settings:
            before = {*settings.skipped, *settings.exclude}
            yield settings
            after = {*settings.skipped, *settings.exclude}
        if after == before:
            return
        with self._registry.file.edit() as listing:
            listing.lifted_exclusions = sorted({*listing.lifted_exclusions, *before} - after)
        self.remember()

    def remember(self, more_paths: Iterable[str] = ()) -> None:
        """Save the marks of the folders that the settings name, and of `more_paths`, which a pattern may match."""
        self._follow_replaced()
        exclusions = self.exclusions()
        saved = self._saved_marks()
        current = {}
        for path in {*saved, *exclusions.named_folders(), *more_paths}:
            if not exclusions.leaves_out(path):
                continue
            earlier = saved.get(path)
            mark = marks.mark_of(path, earlier)
            if mark:
                current[path] = marks.with_earlier_worktrees(mark, earlier)
            elif earlier:
                current[path] = earlier  # It may turn up under another name.
        if current != saved:
            with self._registry.file.edit() as listing:
                listing.left_out = current

    def follow(self, folder: str) -> None:
        """If a folder, or one above it, was left out under another name, leave it out under this one too."""
        saved = self._saved_marks()
        if not saved:
            return
        for ancestor in (Path(folder), *Path(folder).parents):
            path = str(ancestor)
            mark = None if path in saved else marks.mark_of(path)
            if not mark:
                continue
            for old_path, old_mark in saved.items():
                is_same_folder = bool(mark.identity) and mark.identity == old_mark.identity
                if is_same_folder or (marks.is_same_checkout(old_mark, mark) and not os.path.isdir(old_path)):
                    self.carry_over(old_path, path)

    def carry_over(self, old_path: str, new_path: str) -> None:
        """If a folder was left out at its old path, leave it out at its new one. Old logs still name the old one."""
        exclusions = self.exclusions()
        if not exclusions.leaves_out(old_path) or exclusions.leaves_out(new_path):
            return
        with self._settings.edit() as settings:
            listed = settings.exclude if exclusions.excludes(old_path) else settings.skipped
            listed.append(new_path)
        # From now on only the new path stands for the folder, so that the person can take it off the list.
        with self._registry.file.edit() as listing:
            mark = listing.left_out.pop(old_path, None)
            if mark:
                listing.left_out[new_path] = mark

    def checkout_of(self, worktree: str) -> str | None:
        """The left-out repository that a removed worktree belonged to, if any."""
        for path, mark in self._saved_marks().items():
            if worktree in mark.worktrees:
                return path
        return None

    def _follow_replaced(self) -> None:
        """Where another folder has taken a remembered path, look for the one that had it, before its mark is lost."""
        for path, mark in self._saved_marks().items():
            if marks.identity_of(path) in (None, mark.identity):
                continue
            if new_path := marks.find_nearby(path, mark):
                self.carry_over(path, new_path)

    def _saved_marks(self) -> dict[str, FolderMark]:
        return self._registry.file.read().left_out
