"""The store's parts, put together, and the lock that guards all writing to them."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self, TypeVar

from app.core.clock import Clock
from app.core.settings import Exclusions, Settings
from app.core.store.cache import Cache, discard_cache, is_cache_damage
from app.core.store.catalog import Catalog
from app.core.store.placement import Placement
from app.core.store.workspaces import Registry
from app.core.system import files, log
from app.core.system.folders import Folders
from app.core.system.json_file import JsonFile
from app.core.system.writing_lock import PATIENTLY, Wait, WritingLock

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction

T = TypeVar("T")


class Store:
    """One user's settings, workspaces, brains and cache. Code that needs only one or two of these takes just those.

    Creating a store touches no file. Any number may be open at once, each used by one thread at a time.
    """

    def __init__(self, folders: Folders | None = None, clock: Clock | None = None) -> None:
        self.folders = folders or Folders.of_user()
        self.clock = clock or Clock()
        self.settings_file = JsonFile(self.folders.config / "settings.json", Settings)
        self.registry = Registry(self.folders)
        self.placement = Placement(self.folders, self.settings_file, self.registry)
        self.lock = WritingLock(self.folders.data)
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

    def exclusions(self) -> Exclusions:
        return Exclusions(self.settings, self.folders.home)

    @property
    def cache(self) -> Cache:
        """Opened at first use, and again whenever its files have been deleted or replaced."""
        if not self._transaction and self._is_cache_replaced():
            self.close()
        if not self._cache:
            self._cache = Cache(self.folders.cache)
        return self._cache

    @property
    def catalog(self) -> Catalog:
        return self.cache.catalog

    @contextmanager
    def writing(self, wait: Wait = PATIENTLY) -> Iterator["Transaction"]:
        """Hold the writing lock, and commit on leaving. Inside another `writing`, this joins that transaction."""
        from app.core.store.transaction import Transaction  # slow to import, and reading never needs it

        if self._transaction:
            yield self._transaction
            return
        with self.lock.held(wait):
            transaction = Transaction(self.cache, self.placement.writable_brain, self.lock.note_progress)
            self._transaction = transaction
            try:
                if transaction.catalog.state.is_erasing():  # finish what a killed process began
                    transaction.erase_cache()
                yield transaction
                transaction.commit()
            finally:
                self._transaction = None
                transaction.close()

    def with_cache_repair(self, action: Callable[[], T]) -> T:
        """Run `action`. If it fails because the cache is damaged or was deleted, run it once more on a new cache.

        The new cache is empty, so `action` should start by catching up.
        """
        try:
            return action()
        except Exception as error:
            is_repairable = is_cache_damage(error) or self._is_cache_replaced()
            if self._transaction or not is_repairable:
                raise
            log.failure("The cache could not be used, and is built again", error)
            with self.lock.held(Wait(is_urgent=True)):
                if not self._is_cache_replaced():  # otherwise another process has started a new one already
                    discard_cache(self.folders.cache)
                self.close()
            return action()

    def is_cache_failure(self, error: Exception) -> bool:
        """Whether the error comes from the cache, which all workspaces share, and not from what was being stored."""
        if isinstance(error, OSError) and files.is_error_within(error, self.folders.cache):
            return True
        return isinstance(error, sqlite3.OperationalError) or is_cache_damage(error) or self._is_cache_replaced()

    def _is_cache_replaced(self) -> bool:
        return self._cache is not None and not self._cache.is_current()
