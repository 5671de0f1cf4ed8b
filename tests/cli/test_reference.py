"""The documentation keeps in step with the commands and the settings."""

import re
from pathlib import Path

import click

from app.cli.main import cli

ROOT = Path(__file__).parents[2]
LOCAL_LINK = re.compile(
    r"""
    \]\(            # the end of a Markdown link's text
    (?!https?:|\#)  # not a web address, and not a place on the same page
    ([^)\#]+)       # the path, without its anchor
    """,
    re.VERBOSE,
)


def all_commands(group=cli, prefix=""):
    """Yield each command with its full name, such as "tree scan"."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from all_commands(command, prefix=f"{prefix}{name} ")
        else:
            yield prefix + name, command


def visible_options(command):
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    return [option for option in options if not option.hidden]


def read_page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_every_command_and_option_has_help_and_is_in_the_reference():
    reference = read_page("commands.md") + read_page("memory-tree.md")
    for name, command in all_commands():
        assert command.help, name
        assert f"`{name}" in reference, name
        for option in visible_options(command):
            assert option.help, (name, option.name)
            assert any(spelling in reference for spelling in option.opts), (name, option.name)


def test_every_setting_is_in_the_reference(machine):
    reference = read_page("commands.md")
    missing = [key for key in machine.ask("config") if f"`{key}`" not in reference]
    assert missing == []


def test_links_in_the_docs_lead_somewhere():
    pages = list(ROOT.glob("*.md")) + list(ROOT.glob("docs/*.md"))
    for page in pages:
        for target in LOCAL_LINK.findall(page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
