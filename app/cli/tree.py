"""`tree`: notes that strengthen with use and fade without it."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from app.cli import output
from app.cli.context import App, all_option, confirm, json_option, workspace_option, yes_option
from app.core import limits
from app.core.clock import parse_day
from app.core.errors import UserError
from app.core.i18n import _, ngettext
from app.core.memory import Memory
from app.core.store.workspaces import Workspace
from app.core.tree import agents, stamps, usage
from app.core.tree.cleanup import Cleanup
from app.core.tree.cleanup import cleanup as run_cleanup
from app.core.tree.confidence import stage_names
from app.core.tree.notes import NoteInfo, Notes, list_notes
from app.core.tree.places import require_tree
from app.core.tree.sediment import TYPES
from app.core.tree.sediment import sediment as add_note

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


def place_options(command: F) -> F:
    agent_option = click.option("--agent", metavar="NAME", help="The workspace with this agent name, in place of -w.")
    return workspace_option(agent_option(json_option(command)))


def in_tree(app: App, folder: str | None, agent: str | None, work: Callable[[Workspace], T]) -> T:
    """Catch up, then work in the workspace that `-w` or `--agent` means."""
    return app.change(_folder(app, folder, agent), work)


def _folder(app: App, folder: str | None, agent: str | None) -> str | None:
    if agent and folder:
        raise click.UsageError(_("Give -w or --agent, not both."))
    if not agent or (agent == agents.DEFAULT_AGENT and not agents.named(app.memory, agent)):
        return folder
    return agents.require_named(app.memory, agent).path


def _trees(app: App, folder: str | None, agent: str | None, everywhere: bool) -> list[Workspace]:
    if everywhere:
        app.catch_up()
        return [workspace for workspace in app.memory.registry.all() if workspace.tree]
    workspace = app.workspace(_folder(app, folder, agent))
    require_tree(workspace)
    return [workspace]


@click.group()
def tree() -> None:
    """Notes in MEMORY.md that strengthen with use and fade without it."""


@tree.command()
@workspace_option
@click.option("--agent", default="", metavar="NAME", help="A name for this workspace's agent.")
@click.option("--team", is_flag=True, help="Link it both ways with the other agents.")
@click.option("--config", metavar="FILE", help="Adopt the setup of this memory-like-a-tree.json.")
@yes_option
@json_option
@click.pass_obj
def init(app: App, folder: str | None, agent: str, team: bool, config: str | None, yes: bool, as_json: bool) -> None:
    """Opt the workspace in, or adopt an existing setup."""
    memory = app.memory
    problems = []
    if config:
        from app.core.predecessors.tree_adoption import adopt, describe_adoption
        from app.core.predecessors.tree_setup import OldSetup

        if agent:
            raise click.UsageError(_("The config names the agents, so leave out --agent."))
        old = OldSetup(memory, Path(config).expanduser())
        confirm(describe_adoption(memory, old), yes)
        app.catch_up(lambda: [memory.registry.at(path) for path in old.agents.values()])
        workspaces = adopt(memory, old)
        problems = old.problems
    else:
        confirm(agents.describe_init(memory, memory.workspace(folder or os.getcwd()), agent, team), yes)
        workspaces = [agents.init(memory, app.workspace(folder), agent, team)]
    notes = list_notes(memory, workspaces)
    notes.problems = problems + notes.problems
    if as_json:
        output.print_json(notes)
        return
    count = len(notes.notes)
    output.say(ngettext("The tree has {count} note.", "The tree has {count} notes.", count).format(count=count))
    output.print_problems(notes.problems)


@tree.command()
@place_options
@click.pass_obj
def stop(app: App, folder: str | None, agent: str | None, as_json: bool) -> None:
    """Opt the workspace out. Its files stay, and `tree init` goes on from there."""
    in_tree(app, folder, agent, lambda workspace: agents.stop(app.memory, workspace))
    if as_json:
        output.print_json({})
    else:
        output.say(_("The notes are no longer read or changed."))


@tree.command()
@place_options
@all_option
@click.pass_obj
def scan(app: App, folder: str | None, agent: str | None, everywhere: bool, as_json: bool) -> None:
    """Read the notes, and list them."""
    memory = app.memory

    def read_afresh() -> Notes:
        chosen = memory.registry.all() if everywhere else [memory.workspace(_folder(app, folder, agent) or os.getcwd())]
        for workspace in filter(lambda workspace: workspace.tree, chosen):
            stamps.mark_stale(memory, workspace)
        return list_notes(memory, _trees(app, folder, agent, everywhere))

    result = memory.healing(read_afresh)
    result.problems += app.report.problems
    if as_json:
        output.print_json(result)
        return
    names = stage_names()
    rows = [(n.id, n.priority or "", f"{n.confidence:.3f}", names[n.stage], n.title, n.file) for n in result.notes]
    if rows:
        output.table((_("Id"), _("Priority"), _("Confidence"), _("Stage"), _("Title"), _("File")), rows)
    _print_rest(result)


@tree.command()
@place_options
@all_option
@click.option("--as-of", metavar="DATE", help="A later day, supposing that no note is used until then.")
@click.pass_obj
def visualize(
    app: App, folder: str | None, agent: str | None, everywhere: bool, as_of: str | None, as_json: bool
) -> None:
    """Draw the tree."""
    memory = app.memory
    day = parse_day(as_of) if as_of else app.memory.clock.today()
    result = memory.healing(lambda: list_notes(memory, _trees(app, folder, agent, everywhere), day))
    if as_json:
        output.print_json(result)
        return
    from app.cli.tree_drawing import draw

    if result.notes:
        click.echo("\n".join(draw(result.notes, day)))
    _print_rest(result)


def _print_rest(result: Notes) -> None:
    if not result.notes:
        output.say(_("No notes yet. Write a `## [P1] Title` section in MEMORY.md, or run `tree sediment`."))
    output.print_problems(result.problems)


@tree.command()
@click.argument("query", nargs=-1, required=True)
@place_options
@click.option("--scope", type=click.Choice(["self", "team"]), default="team", help="team adds the linked brains.")
@click.option("--limit", type=click.IntRange(1, limits.HITS), help="The most hits to give.")
@click.pass_obj
def search(
    app: App,
    query: tuple[str, ...],
    folder: str | None,
    agent: str | None,
    scope: str,
    limit: int | None,
    as_json: bool,
) -> None:
    """Search the notes only. Each hit gains confidence."""
    from app.cli.recall import print_search
    from app.core.recall.options import SearchOptions
    from app.core.recall.search import search as run_search

    options = SearchOptions(limit=limit, notes_only=True, own_only=scope == "self")
    result = in_tree(app, folder, agent, lambda w: run_search(app.memory, w, " ".join(query), options))
    # Notes do not depend on recording, so a miss should not advise starting it.
    problems = [problem for problem in result.problems if problem.path != str(app.memory.folders.config)]
    result.indexing = app.report.indexing
    result.problems = problems + app.report.problems
    print_search(result, as_json)


@tree.command()
@click.option("--content", required=True, metavar="TEXT", help="What was learned; - reads standard input.")
@click.option(
    "--type",
    "kind",
    type=click.Choice(list(TYPES), case_sensitive=False),
    default="knowledge",
    help="A rule or a lesson is P1, the others P2.",
)
@click.option("--title", default="", metavar="T", help="By default, its first sentence.")
@click.option("--priority", type=click.Choice(["P0", "P1", "P2"], case_sensitive=False), help="In place of the type's.")
@place_options
@click.pass_obj
def sediment(
    app: App,
    content: str,
    kind: str,
    title: str,
    priority: str | None,
    folder: str | None,
    agent: str | None,
    as_json: bool,
) -> None:
    """Add a note to MEMORY.md. The same text again strengthens the note."""
    if content == "-":
        try:
            content = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UserError(_("Standard input is not UTF-8. Convert it and try again.")) from None
    added = in_tree(
        app, folder, agent, lambda w: add_note(app.memory, w, content, type=kind, title=title, priority=priority or "")
    )
    if as_json:
        output.print_json(added)
    else:
        text = _("{id} says this already, and is stronger now.") if added.strengthened else _("Added as {id}.")
        output.say(text.format(id=added.id))


def _usage_command(name: str, record: Callable[[Memory, Sequence[Workspace], str], NoteInfo], help: str) -> None:
    @tree.command(name, help=help)
    @click.argument("id")
    @place_options
    @click.pass_obj
    def command(app: App, id: str, folder: str | None, agent: str | None, as_json: bool) -> None:
        note = in_tree(app, folder, agent, lambda w: record(app.memory, [w, *app.memory.searchable(w)], id))
        if as_json:
            output.print_json(note)
        else:
            output.say(
                _("{title}: confidence {value:.2f}, in {file}").format(
                    title=note.title, value=note.confidence, file=note.file
                )
            )


_usage_command("use", usage.use, help="Record that a note was used, which raises its confidence.")
_usage_command("confirm", usage.confirm, help="Say that a note still holds.")
_usage_command("restore", usage.restore, help="Bring a note back from the archive, exactly as it was.")


@tree.command()
@place_options
@all_option
@click.option("--dry-run", is_flag=True, help="Only say what would be archived.")
@click.pass_obj
def cleanup(app: App, folder: str | None, agent: str | None, everywhere: bool, dry_run: bool, as_json: bool) -> None:
    """Move the notes that have faded to memory/archive/."""
    result = Cleanup([], [])
    for workspace in app.memory.healing(lambda: _trees(app, folder, agent, everywhere)):
        if workspace.records or not everywhere:
            done = run_cleanup(app.memory, workspace, dry_run=dry_run)
            result = Cleanup(result.archived + done.archived, result.titles + done.titles)
    if as_json:
        output.print_json(result)
        return
    if not result.archived:
        output.say(_("No note has faded."))
    for id, title in zip(result.archived, result.titles, strict=True):
        text = _("Would archive {id}: {title}") if dry_run else _("Archived {id}: {title}")
        output.say(text.format(id=id, title=title))


commands = [tree]
