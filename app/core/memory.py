"""One user's memory: what every operation in the core works on."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from app.core.clock import Clock
from app.core.errors import UserError
from app.core.i18n import _
from app.core.settings import Settings
from app.core.store.brain import Brain
from app.core.store.cache import Cache, discard_cache, is_cache_damage
from app.core.store.catalog import Catalog, Item
from app.core.store.placement import Placement
from app.core.store.workspaces import Registry, Workspace, canonical
from app.core.system.folders import Folders
from app.core.system.json_file import JsonFile
from app.core.system.locks import PATIENCE_SECONDS, FairLock

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction

T = TypeVar("T")


class Memory:
    """Opening one touches no file. Use it from one thread at a time; any number may be open at once."""

    def __init__(self, folders: Folders | None = None, clock: Clock | None = None) -> None:
        self.folders = folders or Folders.of_user()
        self.clock = clock or Clock()
        self.settings_file = JsonFile(self.folders.config / "settings.json", Settings)
        self.registry = Registry(self.folders)
        self.placement = Placement(self.folders, self.settings_file, self.registry)
        self.lock = FairLock(self.folders.data)
        self._cache: Cache | None = None
        self._transaction: Transaction | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._cache:
            self._cache.close()
            self._cache = None

    @property
    def settings(self) -> Settings:
        return self.settings_file.read()

    @property
    def cache(self) -> Cache:
        if self._cache and not self._transaction and not self._cache.is_current():
            self.close()
        self._cache = self._cache or Cache(self.folders.cache)
        return self._cache

    @property
    def catalog(self) -> Catalog:
        return self.cache.catalog

    def brain(self, workspace: Workspace) -> Brain:
        return self.placement.brain(workspace)

    def owner(self, item: Item) -> Workspace:
        return self.registry.by_id(item.brain) or Workspace(item.brain, "")

    def workspace(self, folder: str | Path) -> Workspace:
        """The workspace that holds a folder. Its id is empty if nothing was ever stored for it."""
        typed = os.path.expanduser(folder)
        if (known := self.registry.at(typed)).id:
            return known
        path = canonical(os.path.abspath(typed))
        found = self.registry.around(path, outside_repository=True)
        if not found.id and not os.path.isdir(path):
            raise UserError(_("{path} is not a folder or a known workspace. Check the path.").format(path=folder))
        if not found.id and self.placement.holds_memory(found.path):
            return self.registered(found)
        return found

    def registered(self, workspace: Workspace) -> Workspace:
        """The workspace as it is now, registered if it was not."""
        if known := self.registry.by_id(workspace.id):
            return known
        self.placement.register([workspace.path])
        return self.registry.at(workspace.path)

    def browsable(self, workspace: Workspace | None) -> list[Workspace]:
        """Whose brains a person sees from a workspace, muted ones too. None means every workspace."""
        return self.registry.all() if workspace is None else [w for w in self.registry.read_by(workspace) if w.id]

    def searchable(self, workspace: Workspace | None) -> list[Workspace]:
        """Whose brains take part in a search from a workspace, and so all that its agents may see."""
        return [] if workspace and workspace.muted else [w for w in self.browsable(workspace) if not w.muted]

    @contextmanager
    def writing(self, timeout: float = PATIENCE_SECONDS) -> Iterator["Transaction"]:
        """Hold the lock, and commit on leaving. Inside another `writing` it joins that one."""
        from app.core.store.transaction import Transaction

        if self._transaction:
            yield self._transaction
            return
        with self.lock.held(timeout):
            self._transaction = transaction = Transaction(self.cache, self.placement.writable_brain)
            try:
                if transaction.catalog.fact("erasing"):  # a process was killed at it
                    transaction.erase_cache()
                yield transaction
                transaction.commit()
            finally:
                self._transaction = None
                transaction.close()

    def healing(self, operation: Callable[[], T]) -> T:
        """Run an operation that catches up first; if the cache proves damaged, once more on a new one."""
        try:
            return operation()
        except Exception as error:
            if self._transaction or not (is_cache_damage(error) or (self._cache and not self._cache.is_current())):
                raise
            with self.lock.held():
                if not self._cache or self._cache.is_current():
                    discard_cache(self.folders.cache)
                self.close()
            return operation()
