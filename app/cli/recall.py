"""`search`, `timeline`, `read` and `expand`."""

import os

import click

from app.cli import output
from app.cli.context import App, all_option, days_options, json_option, scope_of, workspace_option
from app.core import limits
from app.core.clock import Granularity, parse_days
from app.core.i18n import _, pgettext
from app.core.operations import reading
from app.core.operations.access import Scope
from app.core.operations.browsing import timeline as read_timeline
from app.core.operations.memory import Memory
from app.core.operations.search import search as run_search
from app.core.operations.workspaces import known_paths, workspace_path
from app.core.results import Hit, SearchResult
from app.core.search_options import SearchOptions

EXPAND_CHARS = 200_000
EXPAND_EVENTS = 1000
cursor_option = click.option("--cursor", metavar="C", help="Start here: a hit's cursor, or the last answer's next.")


@click.command()
@click.argument("query", nargs=-1, required=True)
@workspace_option
@all_option
@days_options
@click.option("--intensity", type=click.IntRange(1, 3), help="1 brief, 2 normal, 3 thorough.")
@click.option("--limit", type=click.IntRange(1, limits.HITS), help="The most hits to give.")
@json_option
@click.pass_obj
def search(
    app: App,
    query: tuple[str, ...],
    folder: str | None,
    everywhere: bool,
    first: str | None,
    last: str | None,
    intensity: int | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """Find what was said. Ask in plain words; "quoted text" must match exactly."""
    options = SearchOptions(days=parse_days(first, last), intensity=intensity, limit=limit)
    scope = scope_of(folder, everywhere)
    result = run_search(app.memory, scope, " ".join(query), options)
    print_search(result, as_json)
    if not as_json and result.reason == "not-found":
        output.say(_what_to_try(app.memory, scope), dim=True)


def _what_to_try(memory: Memory, scope: Scope) -> str:
    if scope.path is None:
        return _("Try other words.")
    path = workspace_path(memory, scope.path)
    known = known_paths(memory)
    if known and path not in known:
        return _("Nothing is recorded in {path}. Add --all, or name a workspace with -w.").format(path=path)
    return _("Try other words, or --all for every workspace.") if len(known) > 1 else _("Try other words.")


def print_search(result: SearchResult, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
        return
    if result.range:
        output.say(f"{result.phrase} {result.range.first or ''} – {result.range.last or ''}".strip(), dim=True)
    for hit in result.hits:
        _print_hit(hit)
    if result.reason == "muted":
        output.say(_("Memory is muted for this workspace. Turn it on with `memory-calendar unmute`."))
    elif result.reason == "inactive":
        output.say(_("This workspace is linked to no brain. Link one with `memory-calendar brain link DIR`."))
    elif result.reason:
        output.say(_("Not found."))
    if result.indexing:
        output.say(_("More is still being stored."), dim=True)
    output.print_problems(result.problems)


def _print_hit(hit: Hit) -> None:
    kind = {"pack": "", "pin": _("pin"), "note": _("archived note") if hit.archived else _("note")}[hit.kind]
    confidence = "" if hit.confidence is None else f"{hit.confidence:.2f}"
    id = f"{hit.package_id or hit.id}" + (f" --cursor {hit.cursor}" if hit.cursor not in (None, "0") else "")
    facts = (
        output.when(hit.time),
        hit.brain.replace(os.path.expanduser("~") + os.sep, "~" + os.sep, 1),
        kind,
        confidence,
        id,
    )
    click.echo(output.marked(hit.title, hit.title_marks, bold=True))
    click.echo(f"  {output.marked(hit.snippet, hit.marks)}")
    output.say(f"  {' · '.join(filter(None, facts))}\n", dim=True)


@click.command()
@workspace_option
@all_option
@days_options
@click.option("--granularity", type=click.Choice(["day", "week", "month"]), default="day", help="The size of a period.")
@json_option
@click.pass_obj
def timeline(
    app: App,
    folder: str | None,
    everywhere: bool,
    first: str | None,
    last: str | None,
    granularity: Granularity,
    as_json: bool,
) -> None:
    """Show what happened when."""
    memory = app.memory
    days = parse_days(first, last)
    result = read_timeline(memory, scope_of(folder, everywhere), days, granularity)
    if as_json:
        output.print_json(result)
    elif result.periods:
        output.table(
            (_("From"), _("Sessions"), _("Messages"), _("Packs"), _("Tags")),
            ((p.start, p.sessions, p.messages, len(p.packs), " ".join(p.tags)) for p in result.periods),
        )
    else:
        output.say(_("Nothing is stored for this time."))


@click.command()
@click.argument("pack")
@workspace_option
@all_option
@cursor_option
@click.option("--chars", type=click.IntRange(1), help="The most characters to give.")
@json_option
@click.pass_obj
def read(
    app: App, pack: str, folder: str | None, everywhere: bool, cursor: str | None, chars: int | None, as_json: bool
) -> None:
    """Print a pack's text, or a pin's or a note's."""
    # An id names its pack wherever the command is run, unless -w confines it.
    result = reading.read(app.memory, scope_of(folder, everywhere or not folder), pack, cursor, chars=chars)
    if as_json:
        output.print_json(result)
        return
    output.say(f"{result.title}\n", bold=True)
    for message in result.messages:
        _print_entry(message.role, output.when(message.time), message.text)
    _print_next(result.next)


@click.command()
@click.argument("pack")
@workspace_option
@all_option
@cursor_option
@json_option
@click.pass_obj
def expand(app: App, pack: str, folder: str | None, everywhere: bool, cursor: str | None, as_json: bool) -> None:
    """Print the original events behind a pack, with reasoning and tools."""
    result = reading.expand(
        app.memory, scope_of(folder, everywhere or not folder), pack, cursor, chars=EXPAND_CHARS, count=EXPAND_EVENTS
    )
    if as_json:
        output.print_json(result)
        return
    if result.note:
        output.say(f"{result.note}\n", dim=True)
    for event in result.events:
        _print_entry(event.kind, output.when(event.time), event.text)
    _print_next(result.next)


def _print_entry(kind: str, time: str, text: str) -> None:
    names = {
        "user": pgettext("speaker", "You"),
        "assistant": _("Assistant"),
        "reasoning": _("Reasoning"),
        "tool-call": _("Tool call"),
        "tool-result": _("Tool result"),
        "pin": _("pin"),
        "note": _("note"),
    }
    colour = {"user": "green", "assistant": "blue"}.get(kind)
    click.echo(f"{output.styled(names.get(kind, _('Other')), fg=colour, bold=True)} {output.styled(time, dim=True)}")
    output.say(f"{text}\n")


def _print_next(cursor: str | None) -> None:
    if cursor:
        output.say(_("There is more: add --cursor {cursor}").format(cursor=cursor), dim=True)


commands = [search, timeline, read, expand]
