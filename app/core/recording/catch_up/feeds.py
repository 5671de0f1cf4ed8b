"""The sources besides logs that are stored in brains. One that fails is reported, and left alone until it changes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from app.core.errors import Problem
from app.core.hosts.base import UnreadableLog
from app.core.i18n import _
from app.core.recording.log_problems import failure_reason
from app.core.store.catalog.state import CacheState, FeedFailure, FeedName
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

if TYPE_CHECKING:
    from app.core.store.transaction import Transaction

# A failed feed is tried again when its stamp differs from the failure's. No feed has this stamp, so it forces that.
_RETRY_STAMP = "retry"


class Feed(Protocol):
    """A source other than the hosts' logs whose content is stored in brains, such as note files."""

    @property
    def FEED_NAME(self) -> FeedName: ...

    def stale(self, store: Store, workspaces: list[Workspace]) -> list[Workspace]:
        """Return the workspaces for which the feed has something new. Runs before every answer, without the lock."""

    def take_in(self, store: Store, transaction: "Transaction", workspace: Workspace) -> None:
        """Store what is new for one workspace."""

    def stamp(self, store: Store, workspace: Workspace, /) -> str:
        """Return a text that changes when the feed's files do."""

    def location(self, store: Store, workspace: Workspace, /) -> str:
        """Return the path to name in a problem with the feed."""


class Predecessor(Protocol):
    """An earlier program whose mutes must be applied before any log is stored."""

    def take_over_settings(self, store: Store) -> list[Problem]:
        """Apply its settings to the registered workspaces. Return a problem for each file that cannot be applied."""

    def may_be_muted(self, store: Store, workspace: Workspace) -> bool:
        """Whether settings that cannot be applied may mute this workspace."""


def due(store: Store, feed: Feed, workspaces: list[Workspace]) -> list[Workspace]:
    """Return the workspaces for which `take_in` has something to do: store what is new, or clear a failure."""
    stale_ids = {workspace.id for workspace in _stale(store, feed, workspaces)}
    failures = store.catalog.state.feed_failures(feed.FEED_NAME)

    def is_due(workspace: Workspace) -> bool:
        is_stale = workspace.id in stale_ids
        if failure := failures.get(workspace.id):
            # With nothing left to store, the failure is to be cleared. Otherwise retry only if the files have changed.
            return not is_stale or failure.stamp != _stamp(store, feed, workspace)
        return is_stale

    return [workspace for workspace in workspaces if is_due(workspace)]


def take_in(store: Store, transaction: "Transaction", feed: Feed, workspace: Workspace) -> None:
    """Store what is new in the feed. If this raises, the caller must roll back and call `give_up`."""
    transaction.catalog.state.remove_feed_failure(feed.FEED_NAME, workspace.id)
    try:
        if feed.stale(store, [workspace]):
            feed.take_in(store, transaction, workspace)
    except UnreadableLog as error:
        # This error comes from reading, not from writing, so nothing has to be rolled back.
        give_up(store, feed, workspace, error)


def give_up(store: Store, feed: Feed, workspace: Workspace, error: Exception) -> None:
    """Report the feed, and leave it until it changes or a thorough catch-up tries it again."""
    problem = Problem(feed.location(store, workspace), failure_reason(error), _("Everything else is still stored."))
    failure = FeedFailure(_stamp(store, feed, workspace), problem)
    store.catalog.state.put_feed_failure(feed.FEED_NAME, workspace.id, failure)


def problems(store: Store, feeds: Sequence[Feed]) -> list[Problem]:
    """Return the feeds' failures in the workspaces that are still registered."""
    found = []
    for feed in feeds:
        for workspace_id, failure in store.catalog.state.feed_failures(feed.FEED_NAME).items():
            if store.registry.by_id(workspace_id):
                found.append(failure.problem)
    return found


def retry_failed(state: CacheState, feeds: Sequence[Feed]) -> None:
    """Make every feed that has failed due, though it has not changed."""
    for feed in feeds:
        for workspace_id, failure in state.feed_failures(feed.FEED_NAME).items():
            state.put_feed_failure(feed.FEED_NAME, workspace_id, replace(failure, stamp=_RETRY_STAMP))


def _stale(store: Store, feed: Feed, workspaces: list[Workspace]) -> list[Workspace]:
    """A workspace for which the check itself fails counts as stale, so that the error is met again and reported."""
    try:
        return feed.stale(store, workspaces)
    except Exception as error:
        if store.is_cache_failure(error):
            raise
    # The check failed. Repeat it for each workspace alone, to find those for which it fails.
    if len(workspaces) <= 1:
        return workspaces
    return [workspace for workspace in workspaces if _stale(store, feed, [workspace])]


def _stamp(store: Store, feed: Feed, workspace: Workspace) -> str:
    try:
        return feed.stamp(store, workspace)
    except Exception:
        # Whatever made the feed fail may make its stamp fail too.
        return ""
