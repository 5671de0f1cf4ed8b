"""Adding and editing notes."""

import pytest

from app.core.errors import UserError
from app.core.results.tree import Draft
from app.core.tree.sediment import edit


def test_a_note_is_appended_in_the_files_own_line_endings(tree):
    tree.write("\ufeff# Mine\r\n## A\r\na")
    tree.sediment("先关 ComfyUI。\n否则被占用", type="lesson", pack="pkg-1")
    assert tree.text() == (
        "\ufeff# Mine\r\n## A\r\na\r\n\r\n## [P1] 先关 ComfyUI\r\n"
        "<!-- TTL: 90d | added: 2027-01-02 12:00 | type: lesson | pack: pkg-1 -->\r\n\r\n"
        "先关 ComfyUI。\r\n否则被占用\r\n"
    )
    assert tree.note("先关 ComfyUI").pack == "pkg-1"


@pytest.mark.parametrize(
    "content",
    [
        "a\n## [P0] Injected\n<!-- TTL: never -->\n# Top",
        "```py\n## code",
        "<!--\nopen",
        "[P0] x",
        "- ```\n# comment\n```",
        "Title\n=====\na\n\nOther\n-----\nb",
        "- a\n  ```\n  open",
        "```md\n```sh\n## code",
        "<!-- TTL: never -->",
    ],
)
def test_any_content_is_one_note(tree, content):
    first = tree.sediment(content)
    tree.sediment("```\nlater\n```\n<!-- c -->", title="x\n## [P0] y <!-- TTL: never -->")
    assert [(note.priority, note.ttl) for note in tree.notes()] == [("P2", "30d"), ("P2", "30d")]
    assert tree.sediment(content).id == first.id


def test_the_same_text_strengthens_the_note_even_in_the_archive(tree):
    first = tree.sediment("Keep seven backups.")
    again = tree.sediment(" Keep  seven backups.\n", title="Other")
    assert again.id == first.id
    assert again.strengthened is True
    assert tree.note(first.id).confidence == 0.78

    tree.wait(days=200)
    assert tree.cleanup() == [first.id]
    assert tree.sediment("Keep seven backups.").id == first.id
    assert [(note.archived, note.confidence) for note in tree.notes()] == [(False, 0.7)]


def test_only_what_an_agent_says_is_redacted(tree):
    secret = "postgres://app:hunter2hunter2@db/x"
    tree.sediment(f"Use {secret}", title=secret, by_agent=True)
    assert "hunter2" not in tree.text()
    tree.sediment(f"Mine is {secret}")
    assert "hunter2" in tree.text()


@pytest.mark.parametrize(
    "arguments",
    [
        {"content": " \n"},
        {"content": "x" * 100_001},
        {"content": "x", "type": "poem"},
        {"content": "x", "priority": "P7"},
    ],
)
def test_bad_input_changes_nothing(tree, arguments):
    with pytest.raises(UserError):
        tree.sediment(**arguments)
    assert not tree.file.exists()


def test_a_fence_left_open_in_the_file_never_swallows_a_note(tree):
    tree.write("## A\n```\nopen\n")
    with pytest.raises(UserError, match="never closed"):
        tree.sediment("```\ncode\n```")
    assert tree.text() == "## A\n```\nopen\n"


def test_an_edit_changes_only_what_was_edited(tree):
    header = "## 【p2】A\r\n<!-- ttl：30天 | by: me -->\r\n\r\n"
    rest = "\r\n\r\n\r\n## B\r\nb"
    note = tree.write(f"{header}old{rest}")[0]
    original = Draft(title="A", priority="P2", ttl="30d", text="old")

    new_text = Draft(title="A", priority="P2", ttl="30d", text="new\nlines")
    edit(tree.store, tree.workspace, note.id, shown=original, draft=new_text)
    assert tree.text() == f"{header}new\r\nlines{rest}"

    too_late = Draft(title="A", priority="P2", ttl="30d", text="late")
    with pytest.raises(UserError, match="changed elsewhere"):
        edit(tree.store, tree.workspace, note.id, shown=original, draft=too_late)

    all_new = Draft(title="Z", priority="P1", ttl="9d", text="wholly other")
    edit(tree.store, tree.workspace, note.id, shown=new_text, draft=all_new)
    assert tree.text() == f"## [P1] Z\r\n<!-- TTL: 9d | by: me -->\r\n\r\nwholly other{rest}"
    assert tree.note("Z").id == note.id
