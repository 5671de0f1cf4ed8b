"""Every workspace with its totals, and the problems that need attention."""

from app.core.errors import Problem
from app.core.i18n import _, ngettext
from app.core.operations.access import EVERYWHERE
from app.core.operations.memory import Memory
from app.core.results import Status, WorkspaceStatus
from app.core.store.catalog.activity import BrainTotals
from app.core.store.store import Store
from app.core.store.workspaces import Workspace

# A notice names this many of the workspaces whose brains were moved.
MAX_NAMED_WORKSPACES = 8


def status(memory: Memory, known_problems: list[Problem] | None = None) -> Status:
    """Every workspace's totals, and the problems. Given `known_problems`, it reports those and looks for no others."""

    def read(_access: object) -> Status:
        workspaces = _workspace_statuses(memory.store)
        problems = all_problems(memory) if known_problems is None else known_problems
        return Status(workspaces, problems, memory.settings.recording)

    return memory.read(EVERYWHERE, read)


def all_problems(memory: Memory) -> list[Problem]:
    """The problems on record, and those that the latest catch-up met. This does not catch up itself."""
    store = memory.store
    workspaces = store.registry.all()
    problems = store.placement.vanished_brains(workspaces) + memory.catch_up_problems()
    problems += store.placement.undecided_brains(workspaces)
    if not memory.report.indexing:  # While indexing, logs that are still unread may remove the old secrets.
        problems += _old_secrets_problems(store)
    problems += store.catalog.problems.current() + memory.recorder.feed_problems()
    return list(dict.fromkeys(problems))


def take_move_notice(memory: Memory) -> str:
    """Return a notice of the brains that the upgrade moved out of their workspaces, or "". Each is named only once."""
    store = memory.store
    if not _with_untold_moves(store.registry.all()):
        return ""
    paths = []
    with store.registry.file.edit() as listing:
        for workspace in _with_untold_moves(listing.workspaces):
            workspace.move_untold = False
            paths.append(workspace.path)
    if not paths:  # Another process has just said it.
        return ""
    heading = ngettext(
        "Moved the brain of {count} workspace to {folder}, so that it no longer travels with the project:",
        "Moved the brains of {count} workspaces to {folder}, so that they no longer travel with the projects:",
        len(paths),
    )
    lines = [heading.format(count=len(paths), folder=store.placement.brains)]
    lines += [f"  {path}" for path in paths[:MAX_NAMED_WORKSPACES]]
    if len(paths) > MAX_NAMED_WORKSPACES:
        lines.append("  " + _("and {count:,} more").format(count=len(paths) - MAX_NAMED_WORKSPACES))
    lines.append(_("To keep one inside its project, run `memory-calendar brain move project` there."))
    return "\n".join(lines)


def _with_untold_moves(workspaces: list[Workspace]) -> list[Workspace]:
    """The workspaces whose move is finished and not yet reported. Until then, files may still be in the project."""
    return [workspace for workspace in workspaces if workspace.move_untold and not workspace.move]


def _old_secrets_problems(store: Store) -> list[Problem]:
    """A notice, if stored texts hold secrets that the present rules recognise."""
    count = len(store.catalog.old_redactions.with_secrets())
    if not count:
        return []
    template = ngettext(
        "{count:,} stored file holds what is now recognised as a secret.",
        "{count:,} stored files hold what is now recognised as a secret.",
        count,
    )
    remedy = _("`memory-calendar redact` lists them, and asks before it takes them out.")
    return [Problem(str(store.placement.brains), template.format(count=count), remedy)]


def _workspace_statuses(store: Store) -> list[WorkspaceStatus]:
    """The status of every workspace, most recently active first."""
    totals = store.catalog.activity.totals_by_brain()
    sizes = store.catalog.files.bytes_by_brain()
    empty = BrainTotals()

    def last_active(workspace: Workspace) -> int:
        return totals.get(workspace.id, empty).last_active or 0

    return [
        _workspace_status(store, workspace, totals.get(workspace.id, empty), sizes.get(workspace.id, 0))
        for workspace in sorted(store.registry.all(), key=last_active, reverse=True)
    ]


def _workspace_status(store: Store, workspace: Workspace, totals: BrainTotals, size: int) -> WorkspaceStatus:
    return WorkspaceStatus(
        path=workspace.path,
        name=workspace.name,
        muted=workspace.muted,
        brains=[other.path for other in store.registry.read_by(workspace)],
        sessions=totals.sessions,
        packs=totals.packs,
        messages=totals.messages,
        pins=totals.pins,
        bytes=size,
        folder=str(store.placement.brain(workspace).own.path),
        last_active=None if totals.last_active is None else store.clock.local(totals.last_active),
        offered_links=workspace.offered_links,
        ids=workspace.ids,
        former_paths=workspace.former_paths,
    )
