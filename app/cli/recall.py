"""`search`, `timeline`, `read` and `expand`."""

import os
from collections import defaultdict
from datetime import datetime
from typing import get_args

import click

from app.cli import output
from app.cli.context import App, all_option, days_options, json_option, scope_for_id, scope_of, workspace_option
from app.core import limits
from app.core.clock import Granularity, parse_days
from app.core.i18n import _, pgettext
from app.core.operations import reading
from app.core.operations.access import Scope
from app.core.operations.browsing import timeline as read_timeline
from app.core.operations.memory import Memory
from app.core.operations.search import search as run_search
from app.core.operations.workspaces import known_paths, workspace_path
from app.core.records import Role
from app.core.results import ACTION_SIGNS, Guess, Hit, ReadAction, Reading, SearchResult
from app.core.search_options import Filters, Order, Part, SearchOptions

# The most that one `expand` prints.
EXPAND_CHARS = 200_000
EXPAND_EVENTS = 1000
SPEAKER_COLOURS = {"user": "green", "assistant": "blue"}

cursor_option = click.option("--cursor", metavar="C", help="Start here: a hit's cursor, or the last answer's next.")


@click.command()
@click.argument("query", nargs=-1)
@workspace_option
@all_option
@days_options
@click.option("--host", metavar="H", default="", help="Only conversations with this host.")
@click.option("--role", type=click.Choice(get_args(Role)), help="Only what this speaker said.")
@click.option("--in", "part", type=click.Choice(get_args(Part)), help="Only this part of the conversations.")
@click.option("--file", metavar="PATH", default="", help="Only sessions that edited this file.")
@click.option(
    "--sort", "order", type=click.Choice(get_args(Order)), default="best", help="The best or the newest first."
)
@click.option("--intensity", type=click.IntRange(1, 3), help="1 brief, 2 normal, 3 thorough.")
@click.option("--limit", type=click.IntRange(1, limits.MAX_HITS), help="The most hits to give.")
@click.option("--cursor", metavar="C", help="Go on from here: the last answer's next.")
@json_option
@click.pass_obj
def search(
    app: App,
    query: tuple[str, ...],
    folder: str | None,
    everywhere: bool,
    first: str | None,
    last: str | None,
    host: str,
    role: Role | None,
    part: Part | None,
    file: str,
    order: Order,
    intensity: int | None,
    limit: int | None,
    cursor: str | None,
    as_json: bool,
) -> None:
    """Find what was said. Ask in plain words; "quoted text" must match exactly."""
    # A path that starts with a dot is meant from the current folder, and any other from the workspace.
    if file.startswith(("./", "../", ".\\", "..\\")) and not folder and not everywhere:
        file = os.path.abspath(file)
    filters = Filters(host=host, role=role, part=part, file=file)
    if not query and not filters:
        raise click.UsageError(_("Give some words to look for, or a filter."))
    options = SearchOptions(
        days=parse_days(first, last),
        filters=filters,
        order=order,
        intensity=intensity,
        limit=limit,
        cursor=cursor or "",
    )
    scope = scope_of(folder, everywhere)
    result = run_search(app.memory, scope, " ".join(query), options)
    print_search(result, as_json)
    if not as_json and result.reason == "not-found":
        output.say(_advice_after_miss(app.memory, scope), dim=True)


def _advice_after_miss(memory: Memory, scope: Scope) -> str:
    if scope.path is None:
        return _("Try other words.")
    path = workspace_path(memory, scope.path)
    known = known_paths(memory)
    if known and path not in known:
        return _("Nothing is recorded in {path}. Add --all, or name a workspace with -w.").format(path=path)
    if len(known) > 1:
        return _("Try other words, or --all for every workspace.")
    return _("Try other words.")


def print_search(result: SearchResult, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
        return
    if result.range:
        first_day = result.range.first or ""
        last_day = result.range.last or ""
        output.say(f"{result.phrase} {first_day} – {last_day}".strip(), dim=True)
    for hit in result.hits:
        _print_hit(hit)
    if result.next and result.total:
        output.say(
            _("{total} in all. For more, add --cursor {next}.").format(total=result.total, next=result.next), dim=True
        )
    elif result.next:
        output.say(_("For more, add --cursor {next}.").format(next=result.next), dim=True)
    if result.reason == "muted":
        output.say(_("Memory is muted for this workspace. Turn it on with `memory-calendar unmute`."))
    elif result.reason == "inactive":
        output.say(_("This workspace is linked to no brain. Link one with `memory-calendar brain link DIR`."))
    elif result.reason:
        output.say(_("Not found."))
    if result.nearest:
        output.say(_("These come nearest, and are only guesses:") + "\n", dim=True)
    for guess in result.nearest:
        _print_hit(guess)
    if result.indexing:
        output.say(_("More is still being stored."), dim=True)
    output.print_problems(result.problems)


def _print_hit(hit: Hit) -> None:
    click.echo(output.highlighted(hit.title, hit.title_marks, bold=True))
    click.echo(f"  {output.highlighted(hit.snippet, hit.marks)}")
    if likeness := _likeness(hit):
        output.say(f"  {likeness}", dim=True)
    output.say(f"  {_hit_details(hit)}\n", dim=True)


def _likeness(hit: Hit) -> str:
    """Return what a guess shares with the question and what it lacks, and whether a hit was found by its meaning."""
    parts = [_("similar meaning")] if hit.by_meaning else []
    if isinstance(hit, Guess) and hit.has:
        parts.append(_("has: {words}").format(words=", ".join(hit.has)))
    if isinstance(hit, Guess) and hit.lacks:
        parts.append(_("lacks: {words}").format(words=", ".join(hit.lacks)))
    return " · ".join(parts)


def _hit_details(hit: Hit) -> str:
    """Return the line under a hit: its time, brain, kind and confidence, and the arguments that `read` takes."""
    details = [output.format_time(hit.time), output.abbreviate_home(hit.brain)]
    if hit.kind == "pin":
        details.append(_("pin"))
    elif hit.kind == "note":
        details.append(_("archived note") if hit.archived else _("note"))
    if hit.starred:
        details.append("★")
    if hit.confidence is not None:
        details.append(f"{hit.confidence:.2f}")
    read_arguments = f"{hit.package_id or hit.id}"
    if hit.cursor not in (None, "0"):
        read_arguments += f" --cursor {hit.cursor}"
    details.append(read_arguments)
    return " · ".join(detail for detail in details if detail)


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
    days = parse_days(first, last)
    result = read_timeline(app.memory, scope_of(folder, everywhere), days, granularity)
    if as_json:
        output.print_json(result)
    elif result.periods:
        headings = (_("From"), _("Sessions"), _("Messages"), _("Packs"), _("Tags"))
        rows = [
            (period.start, period.sessions, period.messages, len(period.packs), " ".join(period.tags))
            for period in result.periods
        ]
        output.print_table(headings, rows)
    else:
        output.say(_("Nothing is stored for this time."))


@click.command()
@click.argument("id")
@workspace_option
@all_option
@cursor_option
@click.option("--chars", type=click.IntRange(1), help="The most characters to give.")
@click.option("--work", is_flag=True, help="Also the commands, errors, edits and commits between the messages.")
@json_option
@click.pass_obj
def read(
    app: App,
    id: str,
    folder: str | None,
    everywhere: bool,
    cursor: str | None,
    chars: int | None,
    work: bool,
    as_json: bool,
) -> None:
    """Print a whole session, or a pack's text, or a pin's or a note's."""
    result = reading.read(app.memory, scope_for_id(folder, everywhere), id, cursor, chars=chars, with_work=work)
    if as_json:
        output.print_json(result)
        return
    output.say(f"{output.with_star(result.title, result.starred)}\n", bold=True)
    work_after = defaultdict(list)
    for action in result.work:
        work_after[action.after].append(action)
    _print_work(work_after[0])
    for count, message in enumerate(result.messages, 1):
        _print_entry(message.role, message.time, message.text)
        _print_work(work_after[count])
    _print_rest_of_session(result)
    if result.origin:
        output.say(output.format_origin(result.origin), dim=True)
    _print_next_cursor(result.next)


def _print_work(actions: list[ReadAction]) -> None:
    for action in actions:
        text = f"  {ACTION_SIGNS[action.kind]} {action.text}".replace("\n", "\n    ")
        if action.added or action.removed:
            text += f" +{action.added} -{action.removed}"
        if action.outcome == "failed" and action.kind != "error":
            text += f" · {pgettext('outcome', 'failed')}"
        elif action.outcome == "passed" and action.kind == "command":
            text += f" · {pgettext('outcome', 'passed')}"
        output.say(text, fg="red" if action.kind == "error" else "cyan")
    if actions:
        output.say()


def _print_rest_of_session(result: Reading) -> None:
    """Print how to see what the page leaves out."""
    if result.has_hidden_work:
        output.say(_("To see the commands and edits too, add --work"), dim=True)
    if result.previous_pack:
        output.say(_("The pack before: {id}").format(id=result.previous_pack), dim=True)
    if result.next_pack:
        output.say(_("The pack after: {id}").format(id=result.next_pack), dim=True)
    if result.previous_pack or result.next_pack:
        output.say(_("The whole session: {id}").format(id=result.session_id), dim=True)


@click.command()
@click.argument("pack")
@workspace_option
@all_option
@cursor_option
@json_option
@click.pass_obj
def expand(app: App, pack: str, folder: str | None, everywhere: bool, cursor: str | None, as_json: bool) -> None:
    """Print the original events behind a pack, with reasoning and tools."""
    scope = scope_for_id(folder, everywhere)
    result = reading.expand(app.memory, scope, pack, cursor, chars=EXPAND_CHARS, count=EXPAND_EVENTS)
    if as_json:
        output.print_json(result)
        return
    if result.note:
        output.say(f"{result.note}\n", dim=True)
    for event in result.events:
        _print_entry(event.kind, event.time, event.text)
    _print_next_cursor(result.next)


def _print_entry(kind: str, time: datetime, text: str) -> None:
    """Print a message or an event, under a line with its kind and its time."""
    names = {
        "user": pgettext("speaker", "You"),
        "assistant": _("Assistant"),
        "reasoning": _("Reasoning"),
        "tool-call": _("Tool call"),
        "tool-result": _("Tool result"),
        "pin": _("pin"),
        "note": _("note"),
    }
    label = output.styled(names.get(kind, _("Other")), fg=SPEAKER_COLOURS.get(kind), bold=True)
    timestamp = output.styled(output.format_time(time), dim=True)
    click.echo(f"{label} {timestamp}")
    output.say(f"{text}\n")


def _print_next_cursor(cursor: str | None) -> None:
    if cursor:
        output.say(_("There is more: add --cursor {cursor}").format(cursor=cursor), dim=True)


commands = [search, timeline, read, expand]
