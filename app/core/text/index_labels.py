"""The labels by which the index finds passages apart from their words: by host and kind, by file, and by commit."""

from collections.abc import Sequence

from app.core.records import Action
from app.core.text.edit_paths import relative_edit_path

# Git shortens a commit's id to no fewer characters than this.
SHORT_COMMIT_CHARS = 7
# Of a deeper path, only this many of the outer folders and of the endings are labels.
MAX_PATH_PARTS = 12


def of_kind(host: str, kind: int) -> str:
    """One label stands for both, because each label of each passage costs time in an import."""
    return f"{host}/{kind}"


def of_path(path: str) -> str:
    """For edits of this file or in this folder. The path is relative to the workspace."""
    return f"path:{path}"


def of_path_ending(ending: str) -> str:
    """For edits of any file whose path ends with these whole parts, in any case."""
    return f"ending:{ending.casefold()}"


def of_commit(id: str) -> str:
    return f"commit:{id[:SHORT_COMMIT_CHARS]}"


def of_action(action: Action, roots: Sequence[str]) -> tuple[str, ...]:
    """`roots` are the folders that stand for the workspace. An older pack's paths are absolute."""
    if action.kind == "commit":
        return (of_commit(action.text),)
    if action.kind != "edit":
        return ()
    path = relative_edit_path(action.text, roots[0], roots[1:])
    parts = path.split("/")
    counts = range(1, min(len(parts), MAX_PATH_PARTS) + 1)
    paths = {path, *("/".join(parts[:count]) for count in counts)}
    endings = ["/".join(parts[-count:]) for count in counts]
    return (*map(of_path, paths), *map(of_path_ending, endings))
