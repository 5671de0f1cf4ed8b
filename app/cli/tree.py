"""`tree`: notes that strengthen with use and fade without it."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

from app.cli import output
from app.cli.context import (
    App,
    CommandFunction,
    all_option,
    confirm,
    json_option,
    scope_of,
    workspace_option,
    yes_option,
)
from app.core import limits
from app.core.clock import parse_day
from app.core.errors import UserError
from app.core.i18n import _, ngettext
from app.core.operations.access import EVERYWHERE, Scope
from app.core.operations.memory import Memory
from app.core.operations.tree import notes as operations
from app.core.operations.tree import setup
from app.core.results.tree import TYPES, NoteInfo, Notes, stage_names


def tree_options(command: CommandFunction) -> CommandFunction:
    """Add `-w`, `--agent` and `--json` to a command."""
    agent_option = click.option("--agent", metavar="NAME", help="The workspace with this agent name, in place of -w.")
    return workspace_option(agent_option(json_option(command)))


def tree_scope(app: App, folder: str | None, agent: str | None, everywhere: bool = False) -> Scope:
    """Return the scope that `-w`, `--agent` and `--all` ask for."""
    if everywhere:
        return EVERYWHERE
    if agent and folder:
        raise click.UsageError(_("Give -w or --agent, not both."))
    if agent:
        return scope_of(setup.agent_path(app.memory, agent))
    return scope_of(folder)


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
    if config:
        if agent:
            raise click.UsageError(_("The config names the agents, so leave out --agent."))
        old_setup, description = setup.plan_adoption(memory, Path(config).expanduser())
        confirm(description, yes)
        notes = setup.adopt(memory, old_setup)
    else:
        scope = scope_of(folder)
        confirm(setup.describe_init(memory, scope, agent, team), yes)
        notes = setup.init(memory, scope, agent, team)
    if as_json:
        output.print_json(notes)
        return
    count = len(notes.notes)
    output.say(ngettext("The tree has {count} note.", "The tree has {count} notes.", count).format(count=count))
    output.print_problems(notes.problems)


@tree.command()
@tree_options
@click.pass_obj
def stop(app: App, folder: str | None, agent: str | None, as_json: bool) -> None:
    """Opt the workspace out. Its files stay, and `tree init` goes on from there."""
    setup.stop(app.memory, tree_scope(app, folder, agent))
    if as_json:
        output.print_json({})
    else:
        output.say(_("The notes are no longer read or changed."))


@tree.command()
@tree_options
@all_option
@click.pass_obj
def scan(app: App, folder: str | None, agent: str | None, everywhere: bool, as_json: bool) -> None:
    """Read the notes, and list them."""
    result = operations.scan_notes(app.memory, tree_scope(app, folder, agent, everywhere))
    if as_json:
        output.print_json(result)
        return
    if result.notes:
        _print_note_table(result.notes)
    _print_footer(result)


def _print_note_table(notes: list[NoteInfo]) -> None:
    names = stage_names()
    headings = (_("Id"), _("Priority"), _("Confidence"), _("Stage"), _("Title"), _("File"))
    rows = [
        (note.id, note.priority or "", f"{note.confidence:.3f}", names[note.stage], note.title, note.file)
        for note in notes
    ]
    output.print_table(headings, rows)


@tree.command()
@tree_options
@all_option
@click.option("--as-of", metavar="DATE", help="A later day, supposing that no note is used until then.")
@click.pass_obj
def visualize(
    app: App, folder: str | None, agent: str | None, everywhere: bool, as_of: str | None, as_json: bool
) -> None:
    """Draw the tree."""
    memory = app.memory
    day = parse_day(as_of) if as_of else memory.clock.today()
    result = operations.list_notes(memory, tree_scope(app, folder, agent, everywhere), day)
    if as_json:
        output.print_json(result)
        return
    from app.cli.tree_drawing import draw  # Only this command pays for the import.

    if result.notes:
        click.echo("\n".join(draw(result.notes, day)))
    _print_footer(result)


def _print_footer(result: Notes) -> None:
    """Print the problems, after a hint on how to begin if there are no notes."""
    if not result.notes:
        output.say(_("No notes yet. Write a `## [P1] Title` section in MEMORY.md, or run `tree sediment`."))
    output.print_problems(result.problems)


@tree.command()
@click.argument("query", nargs=-1, required=True)
@tree_options
@click.option("--scope", type=click.Choice(["self", "team"]), default="team", help="team adds the linked brains.")
@click.option("--limit", type=click.IntRange(1, limits.MAX_HITS), help="The most hits to give.")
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
    # Searching is slow to import, and the other tree commands do not need it.
    from app.cli.recall import print_search
    from app.core.operations.search import search as run_search
    from app.core.search_options import SearchOptions

    options = SearchOptions(limit=limit, notes_only=True, own_only=scope == "self")
    result = run_search(app.memory, tree_scope(app, folder, agent), " ".join(query), options)
    result.next = None  # This command takes no cursor.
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
@tree_options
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
        content = _read_note_from_stdin()
    scope = tree_scope(app, folder, agent)
    added = operations.sediment(app.memory, scope, content, type=kind, title=title, priority=priority or "")
    if as_json:
        output.print_json(added)
    elif added.strengthened:
        output.say(_("{id} says this already, and is stronger now.").format(id=added.id))
    else:
        output.say(_("Added as {id}.").format(id=added.id))


def _read_note_from_stdin() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(_("Standard input is not UTF-8. Convert it and try again.")) from None


def _add_note_command(name: str, operation: Callable[[Memory, Scope, str], NoteInfo], help: str) -> None:
    """Add a `tree` command that applies an operation to one note, and prints the note's confidence afterwards."""

    @tree.command(name, help=help)
    @click.argument("id")
    @tree_options
    @click.pass_obj
    def command(app: App, id: str, folder: str | None, agent: str | None, as_json: bool) -> None:
        note = operation(app.memory, tree_scope(app, folder, agent), id)
        if as_json:
            output.print_json(note)
        else:
            template = _("{title}: confidence {value:.2f}, in {file}")
            output.say(template.format(title=note.title, value=note.confidence, file=note.file))


_add_note_command("use", operations.use_note, help="Record that a note was used, which raises its confidence.")
_add_note_command("confirm", operations.confirm_note, help="Say that a note still holds.")
_add_note_command("restore", operations.restore_note, help="Bring a note back from the archive, exactly as it was.")


@tree.command()
@click.argument("id")
@tree_options
@click.pass_obj
def archive(app: App, id: str, folder: str | None, agent: str | None, as_json: bool) -> None:
    """Move a note to memory/archive/ now, whatever its priority."""
    note = operations.archive_note(app.memory, tree_scope(app, folder, agent), id)
    if as_json:
        output.print_json(note)
    else:
        output.say(_("Archived {id}: {title}").format(id=note.id, title=note.title))


@tree.command()
@tree_options
@all_option
@click.option("--dry-run", is_flag=True, help="Only say what would be archived.")
@click.pass_obj
def cleanup(app: App, folder: str | None, agent: str | None, everywhere: bool, dry_run: bool, as_json: bool) -> None:
    """Move the notes that have faded to memory/archive/."""
    result = operations.cleanup(app.memory, tree_scope(app, folder, agent, everywhere), dry_run=dry_run)
    if as_json:
        output.print_json(result)
        return
    if not result.archived and not result.problems:
        output.say(_("No note has faded."))
    template = _("Would archive {id}: {title}") if dry_run else _("Archived {id}: {title}")
    for id, title in zip(result.archived, result.titles, strict=True):
        output.say(template.format(id=id, title=title))
    output.print_problems(result.problems)


commands = [tree]
