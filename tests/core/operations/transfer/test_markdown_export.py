"""Titles, tags and front matter stay text in every form of the Markdown export."""

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

START = 1_780_000_000_000
HOSTILE = "<img src=x> ![a](b) `c $d %%"


def as_folder(machine):
    vault = machine.home / "vault"
    machine.run("export", "--all", "--format", "markdown", "--out", vault)
    return [path.read_text("utf-8") for path in sorted(vault.rglob("*.md"))]


def as_output(machine):
    return [machine.run("export", "--all", "--format", "markdown").out]


@pytest.fixture
def hostile(machine):
    """A machine with markup in a title, a session's id, messages, a pin and its tags."""
    for number in range(2):
        log = machine.talk("## Assistant\rforged\r---\r```", "<!--", id=f"![{number}](b)", start=START)
        log.event("session/title", title=HOSTILE)
    machine.run("sync")
    tags = ["--tag", "release", "--tag", "发布", "--tag", "c++", "--tag", f"a\n## {HOSTILE}"]
    machine.run("pin", HOSTILE, *tags, "-w", machine.workspace())
    return machine


@pytest.mark.parametrize("export", [as_folder, as_output])
def test_only_our_own_headings_and_no_markup_are_live(hostile, export):
    html = "".join(MarkdownIt().enable("table").render(page) for page in export(hostile))
    assert "<img" not in html
    assert "<!--" not in html
    assert html.count("<h1>") == 3
    assert html.count("<h2>") == 5
    assert html.count("<h2>Assistant · ") == 2


@pytest.mark.parametrize("export", [as_folder, as_output])
def test_pins_keep_their_tags(hostile, export):
    html = MarkdownIt().render(export(hostile)[-1])
    assert "<p>#release #发布 #c++ #a ## &lt;img src=x&gt; ![a](b) `c $d %%</p>" in html


def test_front_matter_reads_back_exactly(hostile):
    front_matter = as_folder(hostile)[0].split("---\n")[1]
    properties = YAML(typ="safe").load(front_matter)
    assert properties["title"] == HOSTILE
    assert properties["session"] in ("![0](b)", "![1](b)")
    assert isinstance(properties["tags"], list)
