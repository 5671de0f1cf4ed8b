"""The store's parts, put together, and the lock that guards all writing to them."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self, TypeVar

from app.core.clock import Clock
from app.core.records import Pack
from app.core.settings import Exclusions, Settings
from app.core.store import passages, upgrades
from app.core.store.cache import Cache, delete_format_1_cache, discard_cache, format_1_catalog, is_cache_damage
from app.core.store.catalog import Catalog
from app.core.store.catalog.format_1 import file_checksums, routed_sessions
from app.core.store.catalog.items import Item
from app.core.store.decisions import Decisions
from app.core.store.index import IndexView, view_in_memory
from app.core.store.locating.locator import Locator
from app.core.store.locating.routes import Route
from app.core.store.passages import Passage
from app.core.store.placement import Placement
from app.core.store.tombstones import Forgotten, tombstones_of
from app.core.store.workspaces import Registry, Workspace
from app.core.system import files, log
from app.core.system.folders import Folders
from app.core.system.json_file import JsonFile, Spare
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
        # A second copy of the exclusions, which is read if the settings file is lost.
        spare_settings = Spare(self.folders.decisions / "exclusions.json", part=Settings.exclusions_only)
        self.settings_file = JsonFile(
            self.folders.config / "settings.json", Settings, upgrades.upgrade_settings, spare_settings
        )
        self.registry = Registry(self.folders)
        self.locator = Locator(self.folders.home, self.settings_file, self.registry, self.clock)
        self.placement = Placement(self.folders, self.settings_file, self.registry, self.locator)
        self.decisions = Decisions(self.folders.decisions)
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
        return self.locator.left_out.exclusions()

    def forgotten_for(self, workspace: Workspace) -> Forgotten:
        """All that must not be stored or shown in a workspace, by its brain's tombstones or any workspace's."""
        return Forgotten(self.decisions.tombstones() | tombstones_of(self.placement.brain(workspace)))

    @contextmanager
    def pretending(self) -> Iterator[None]:
        """Keep all changes to the settings and the registry in memory, and drop them on leaving."""
        with self.settings_file.pretending(), self.registry.file.pretending():
            yield

    def upgrade_if_needed(self, wait: Wait = PATIENTLY) -> None:
        """Upgrade a store that release 0.1 wrote (format 1) to format 2, which that release refuses to use.

        The brains move to the data folder later, as each is caught up.
        """
        if not self._needs_upgrade():
            return
        with self.lock.held(wait):
            if not self._needs_upgrade():  # Another process has just done it.
                return
            # This saves the registry in format 2, which a running process of release 0.1 refuses to use.
            with self.registry.file.edit() as listing:
                listing.upgrading = True
            # A settings file that is read-only stays as it is, and is upgraded whenever it is read.
            with suppress(OSError), self.settings_file.edit():
                pass  # An empty edit saves the file in the new format.
            self.placement.find_strays()  # Registers lost brains, and looks for renamed folders.
            self._take_over_format_1_cache()
            with self.registry.file.edit() as listing:
                listing.upgrading = False

    def _needs_upgrade(self) -> bool:
        if self.registry.file.read().upgrading:
            return True
        # If the registry was lost, only the old cache shows that the store has format 1.
        return not self.registry.file.path.exists() and format_1_catalog(self.folders.cache).exists()

    def _take_over_format_1_cache(self) -> None:
        """Save the routes in the old cache, use its checksums to tell which files to trust, and then delete it."""
        catalog_file = format_1_catalog(self.folders.cache)
        routes = self.decisions.routes
        routes.add(
            Route(host=host, session_id=session, workspace=workspace_id)
            for host, session, workspace_id in routed_sessions(catalog_file)
            if not routes.workspace_id(host, session)
        )
        for workspace in self.registry.all():
            with suppress(OSError):  # One brain that cannot be read must not stop the upgrade.
                self.placement.keep_trusting(workspace, file_checksums(catalog_file, workspace.id))
        delete_format_1_cache(self.folders.cache)

    @property
    def cache(self) -> Cache:
        """The cache. It is opened at first use, and again whenever its files have been deleted or replaced."""
        if not self._transaction and self._is_cache_replaced():
            self.close()
        if not self._cache:
            self._cache = Cache(self.folders.cache)
        return self._cache

    @property
    def catalog(self) -> Catalog:
        return self.cache.catalog

    def index_view(self, workspaces: Sequence[Workspace]) -> IndexView:
        """The index, with at least these workspaces' items.

        Even reading the index on disk needs a lock file. Where none can be written, the items are indexed in memory.
        """
        if not self.cache.is_read_only:
            return self.cache.index.view()
        return view_in_memory(self._items_with_passages(workspaces))

    def _items_with_passages(self, workspaces: Sequence[Workspace]) -> Iterator[tuple[Item, Iterable[Passage]]]:
        for workspace in workspaces:
            brain = self.placement.brain(workspace)
            for item in self.catalog.items.packs_and_pins(workspace.id) + self.catalog.items.notes([workspace.id]):
                if item.kind != "pack":
                    yield item, passages.of_pin_or_note(item)
                elif pack := brain.load(item.file, Pack):
                    yield item, [*passages.of_pack(pack, workspace.roots), *passages.of_given_title(item)]

    @contextmanager
    def writing(self, wait: Wait = PATIENTLY) -> Iterator["Transaction"]:
        """Hold the writing lock, and commit on leaving. Inside another `writing`, this joins that transaction."""
        from app.core.store.transaction import Transaction  # slow to import, and reading never needs it

        if self._transaction:
            yield self._transaction
            return
        self.upgrade_if_needed(wait)
        with self.lock.held(wait):
            self.settings_file.update_spare()
            self.registry.file.update_spare()
            transaction = Transaction(
                self.cache, self.decisions, self.placement.writable_brain, self.lock.note_progress
            )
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
