"""Cleanup takes a faded note whole and nothing else, or leaves it and says why."""

import re
import shutil
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.core.operations.search import search
from app.core.tree import hooks, usage
from app.core.tree.cleanup import cleanup
from app.core.tree.markdown import endings

OLD = "## [P2] Old\nfaded\n\n"
# A P2 note has faded after this many days.
LONG_ENOUGH = 200


def clean_up_later(tree, text):
    tree.write(text)
    tree.wait(days=LONG_ENOUGH)
    return cleanup(tree.store, tree.workspace)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("before", "note", "after"),
    [
        ("", OLD, "House rules\n===========\nNever push.\n"),
        ("\ufeff", OLD, "家规\n---\n不要推送"),
        ("---\ntitle: x\n---\n", OLD, "# Rules\nNever push.\n"),
        ("Loose text.\n\n", OLD, "\ufeff## [P0] From a joined file\n"),
        ("# Mine\n\nIntro.\n\n", "[P2] Old\n--------\nfaded", ""),
        ("", "# [P2] Monday\nfaded\n\n", "# Tuesday\nkept\n"),
        ("", "## [P2] Old\n\nOne sentence.\n---\n", "## Next\n"),
        ("", OLD + "Second paragraph.\n\n### Detail\n- item\n\n#tag\n\n* * *\n\n", "## Next\n"),
        ("", OLD + "```md\n## [P0] Example\n\n\n---\n<!-- TTL: never -->\n```\n", "## Next\n```\ncode\n```\n"),
        ("", OLD + "~~~~\n~~~sh\n# comment\n~~~\n~~~~\n", "## Next\n"),
        ("", OLD + "1. Run:\n\n    ```sh\n    # comment\n    ```\n", "## Next\n"),
        ("", "## [P2] Old\n<!-- TTL: 9d -->\n<!--\n## [P0] Draft\n-->\nfaded\n<!-- why -->\nmore\n", "## Next\n"),
        ("", OLD + "<!-- TTL: 9d -->\n", "## Next\n"),
        ("", OLD + "| a | b |\n|---|---|\n\n<details>\nSee [it].\n</details>\n\n[it]: a.md\n", "## Next\n"),
        ("", "## P2 Staging port\nP1 was the old name.\n", "## p2 instance pricing\n"),
    ],
)
def test_only_the_faded_note_is_taken_and_it_comes_back_exactly(tree, before, note, after, ending):
    text = (before + note + after).replace("\n", ending)
    result = clean_up_later(tree, text)
    assert result.problems == []
    assert tree.text() == (before + after).replace("\n", ending)
    (id,) = result.archived
    tree.record(usage.restore, id)
    assert tree.text() == text


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (OLD + "```sh\nmake\n\n## [P0] Rule\n\n## Build\n```sh\nmake\n```\n", 4, endings.UNCLOSED),
        (OLD + "~~~\nmake\n\n## [P0] Rule\n\n## Build\n~~~\n# comment\n~~~\n", 4, endings.UNCLOSED),
        (OLD + "- item\n  ```\n  make\n\nNever push.", 5, endings.UNCLOSED),
        (OLD + "<!-- to do\n\n## [P0] Rule\n<!-- TTL: never -->\n", 4, endings.UNCLOSED),
        ("<details>\n\n" + OLD + "</details>\nNever push.\n", 6, endings.UNCLOSED),
        (OLD + "---\n\nNever push.\n", 4, endings.SEPARATED),
        (OLD + "_ _ _\nNever push.", 4, endings.SEPARATED),
        (OLD + "\nNever push.\n", 5, endings.SEPARATED),
        ("## [P2] Old\nfaded\nRules\n=====\nNever push.\n", 3, endings.HEADING),
        ("## [P2] Old\n\nfaded\n---\n## Next\n", 3, endings.HEADING),
        (OLD + "##Rules\nNever push.\n", 4, endings.HEADING),
        (OLD + "#家规\n不要推送\n", 4, endings.HEADING),
        (OLD + "<h2>Rules</h2>\nNever push.\n", 4, endings.HEADING),
        (OLD + "### [P0] Rule\nNever push.\n", 4, endings.OWN_PRIORITY),
        (OLD + "- **[P0]** Never push.\n", 4, endings.OWN_PRIORITY),
        ("## [P2] Old\n<!-- TTL: 9d -->\n### Rule\n<!-- TTL: never -->\nNever push.\n", 4, endings.OWN_PRIORITY),
        (OLD + "<!-- BEGIN generated -->\n## Next\n", 4, endings.COMMENT),
        (OLD + "<!--\nKeep this.\n-->\nNever push.\n", 4, endings.COMMENT),
        ("## [P2] Old\n<!-- BEGIN generated -->\n## Next\n", 2, endings.COMMENT),
        ("## A\nSee [Docs].\n## [P2] Old\nSee [docs].\n\n[docs]: a.md\n", 6, endings.DEFINITION),
        ("# [P2] Topic\nfaded\n## Part\nkept\n", 1, endings.SUBSECTIONS),
        ("## P2 instance pricing\nGPU\n", 1, endings.PRIORITY_AS_WORD),
        ("## A\n```\n## [P2] Old\n```sh\nls\n```\n## B\n```\nls\n```\n", 3, endings.CHANGES_THE_REST),
    ],
)
def test_a_note_with_an_unclear_end_stays(tree, text, line, cause, ending):
    text = text.replace("\n", ending)
    result = clean_up_later(tree, text)
    assert result.archived == []
    assert tree.text() == text
    (problem,) = result.problems
    assert problem.path == str(tree.file)
    assert problem.reason.startswith(f"MEMORY.md:{line}: ")
    assert problem.reason.endswith(cause)


def test_text_appended_below_a_sedimented_note_stays(tree):
    tree.sediment("One.\n\nTwo.")
    text = tree.text() + "\n- Never push.\n"
    (problem,) = clean_up_later(tree, text).problems
    assert tree.text() == text
    assert problem.reason.startswith("MEMORY.md:8: ")
    assert problem.reason.endswith(endings.ADDED_LATER)


def test_a_sedimented_note_goes_whole_once_its_added_field_is_deleted(tree):
    tree.sediment("One.")
    text = re.sub(r"added: [^|]*\| ", "", tree.text()) + "\nTwo.\n"
    assert len(clean_up_later(tree, text).archived) == 1


@pytest.mark.parametrize("edited", ["faded", "faded, and edited"])
def test_a_paragraph_typed_below_a_note_later_stays(tree, edited):
    for body in ("faded", edited):
        tree.write(f"## [P2] Old\n{body}\n")
        tree.note("Old")
    text = tree.text() + "\nNever push.\nEver.\n"
    (problem,) = clean_up_later(tree, text).problems
    assert tree.text() == text
    assert problem.reason.startswith("MEMORY.md:4: ")
    assert problem.reason.endswith(endings.PARAGRAPH_ADDED)
    assert len(clean_up_later(tree, text.replace("\n\n", "\n")).archived) == 1


@pytest.mark.parametrize("added", ["more\n", "\n```sh\nmake\n```\n", "\n### Details\nmore\n", "\n    indented\n"])
def test_what_continues_a_typed_note_goes_with_it(tree, added):
    tree.write("## [P2] Old\nfaded\n")
    tree.note("Old")
    assert len(clean_up_later(tree, tree.text() + added).archived) == 1


def test_an_underlined_heading_keeps_a_blank_line_above_it(tree):
    (id,) = clean_up_later(tree, f"## Kept\nkept\n{OLD}Rules\n=====\nNever push.\n").archived
    assert tree.text() == "## Kept\nkept\n\nRules\n=====\nNever push.\n"
    tree.record(usage.restore, id)
    assert tree.text() == f"## Kept\nkept\n\n{OLD}Rules\n=====\nNever push.\n"


@pytest.mark.parametrize(("old_header", "header"), [("", "Loose text.\n\n"), ("# Mine\n", "# Mine\nIntro.\n\n")])
def test_a_note_returns_below_a_header_that_has_become_a_note(tree, old_header, header):
    (id,) = clean_up_later(tree, f"{old_header}{OLD}## Last\n").archived
    tree.write(f"{header}## Last\n")
    tree.record(usage.restore, id)
    assert tree.text() == f"{header}{OLD}## Last\n"


def test_the_reason_is_shown_until_the_end_is_clear(tree):
    tree.write(f"## [P2] Clear\nx\n{OLD}---\nNever push.\n")
    tree.wait(days=LONG_ENOUGH)
    assert len(cleanup(tree.store, tree.workspace, dry_run=True).problems) == 1
    hooks.daily(tree.store)
    (problem,) = tree.problems()
    assert problem.reason.startswith(f"MEMORY.md:4: 'Old' ({tree.note('Old').id}) has faded")
    assert search(tree.memory, tree.scope, "faded").problems == [problem]
    assert search(tree.memory, tree.scope, "Clear").problems == []

    tree.write(tree.text() + "## Another\n")
    assert tree.problems() == [problem]
    tree.write(f"{OLD}## Rules\nNever push.\n")
    assert tree.problems() == []
    assert tree.cleanup() == [tree.note("Old").id]
    assert tree.text() == "## Rules\nNever push.\n"


def test_the_reason_goes_when_the_note_is_confirmed(tree):
    clean_up_later(tree, f"{OLD}---\nNever push.\n")
    tree.record(usage.confirm, tree.note("Old").id)
    assert tree.problems() == []


# In these parts of a file, each @ becomes a word that occurs nowhere else.
FADING_HEADINGS = ["## [P2] @\n", "## 【P1】@\n<!-- TTL: 9d -->\n\n", "[P2] @\n------\n", "# [P2] @\n"]
BODIES = [
    "@\n",
    "@.\n\n@ 中文\n",
    "@\n### @\n- @\n",
    "@\n```sh\n# @\n## [P0] @\n```\n",
    "@\n~~~\n\n@\n===\n~~~\n",
    "- @\n  ```\n  ## @\n  ```\n",
    "<!--\n## @\n-->\n@\n",
    "@\n\n---\n",
]
# Each has a language, since nothing tells two bare fences that were left open from one closed fence.
UNCLOSED_BODIES = ["@\n```sh\n@\n", "@\n~~~sh\n@\n", "@\n<!-- @\n"]
OTHER_TEXTS = [
    "## [P0] @\n<!-- TTL: never -->\n@\n",
    "## p2 @\n```\n# @\n```\n",
    "# @\n~~~sh\n@\n~~~\n",
    "@\n=====\n@\n",
    "@\n---\n@\n",
    "### [P0] @\n@\n",
    "***\n\n@\n",
    "\n\n@\n",
    "<!-- @ -->\n",
    "[@]: a.md\n",
]
UNIQUE_WORD = re.compile(r"w\d+w")


@st.composite
def notes_among_other_text(draw):
    """Return a file's text, and the words of each note in it that will fade."""
    numbers = count()
    text = draw(st.sampled_from(["", "\ufeff", "---\ntitle: x\n---\n", "# Mine\n\n"]))
    words_of_notes = []
    for is_note in draw(st.lists(st.booleans(), min_size=2, max_size=7)):
        if is_note:
            template = draw(st.sampled_from(FADING_HEADINGS)) + draw(st.sampled_from(BODIES + UNCLOSED_BODIES))
        else:
            template = draw(st.sampled_from(OTHER_TEXTS))
        part = re.sub("@", lambda _match: f"w{next(numbers)}w", template)
        if is_note:
            words_of_notes.append(set(UNIQUE_WORD.findall(part)))
        text += part + "\n"
    if draw(st.booleans()):
        text = text.rstrip("\n")
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))), words_of_notes


def archived_texts(tree):
    """Return the text in each archive file, without its front matter."""
    paths = tree.folder.glob("memory/archive/*.md")
    return [path.read_bytes().decode().split("\n---\n", maxsplit=1)[1] for path in paths]


@settings(max_examples=300, deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(file=notes_among_other_text())
def test_cleanup_never_removes_or_alters_other_text(tree, monkeypatch, file):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    shutil.rmtree(tree.folder / "memory", ignore_errors=True)
    for log in tree.event_logs():
        log.unlink()
    text, words_of_notes = file
    clean_up_later(tree, text)

    expected = text
    for archived in archived_texts(tree):
        assert set(UNIQUE_WORD.findall(archived)) in words_of_notes
        assert archived in expected
        expected = expected.replace(archived, "")
    assert tree.text() == expected
