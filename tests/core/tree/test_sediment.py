import subprocess

import pytest

from app.core.errors import UserError
from app.core.results.tree import Draft
from app.core.tree.sediment import edit, sediment


def add(grove, content, **options):
    return sediment(grove.store, grove.workspace, content, **options)


def test_a_note_is_appended_in_the_files_own_line_endings(grove):
    grove.write("\ufeff# Mine\r\n## A\r\na")
    add(grove, "先关 ComfyUI。\n否则被占用", type="lesson", pack="pkg-1")
    assert grove.text() == (
        "\ufeff# Mine\r\n## A\r\na\r\n\r\n## [P1] 先关 ComfyUI\r\n"
        "<!-- TTL: 90d | added: 2027-01-02 12:00 | type: lesson | pack: pkg-1 -->\r\n\r\n"
        "先关 ComfyUI。\r\n否则被占用\r\n"
    )
    assert grove.note("先关 ComfyUI").pack == "pkg-1"


@pytest.mark.parametrize(
    "content",
    [
        "a\n## [P0] Injected\n<!-- TTL: never -->\n# Top",
        "```py\n## code",
        "<!--\nopen",
        "[P0] x",
        "<!-- TTL: never -->",
    ],
)
def test_any_content_is_one_note(grove, content):
    first = add(grove, content).id
    add(grove, "```\nlater\n```\n<!-- c -->", title="x\n## [P0] y <!-- TTL: never -->")
    assert [(note.priority, note.ttl) for note in grove.notes()] == [("P2", "30d")] * 2
    assert add(grove, content).id == first


def test_the_same_text_strengthens_the_note_even_in_the_archive(grove):
    first = add(grove, "Keep seven backups.")
    again = add(grove, " Keep  seven backups.\n", title="Other")
    assert (again.id, again.strengthened, grove.note(first.id).confidence) == (first.id, True, 0.78)
    grove.wait(200)
    assert grove.cleanup() == [add(grove, "Keep seven backups.").id] == [first.id]
    assert [(note.archived, note.confidence) for note in grove.notes()] == [(False, 0.7)]


def test_only_what_an_agent_says_is_redacted(grove):
    secret = "postgres://app:hunter2hunter2@db/x"
    add(grove, f"Use {secret}", title=secret, by_agent=True)
    assert "hunter2" not in grove.text()
    add(grove, f"Mine is {secret}")
    assert "hunter2" in grove.text()


@pytest.mark.parametrize(
    "options", [{"content": " \n"}, {"type": "poem"}, {"priority": "P7"}, {"content": "x" * 100_001}]
)
def test_bad_input_changes_nothing(grove, options):
    with pytest.raises(UserError):
        add(grove, **{"content": "x"} | options)
    assert not grove.file.exists()


def test_a_fence_left_open_in_the_file_never_swallows_a_note(grove):
    grove.write("## A\n```\nopen\n")
    with pytest.raises(UserError, match="never closed"):
        add(grove, "```\ncode\n```")
    assert grove.text() == "## A\n```\nopen\n"


def test_an_edit_changes_only_what_was_edited(grove):
    note = grove.write("## 【p2】A\r\n<!-- ttl：30天 | by: me -->\r\n\r\nold\r\n\r\n\r\n## B\r\nb")[0]
    shown = Draft("A", "P2", "30d", "old")
    body = Draft("A", "P2", "30d", "new\nlines")
    edit(grove.store, grove.workspace, note.id, shown, body)
    assert grove.text() == "## 【p2】A\r\n<!-- ttl：30天 | by: me -->\r\n\r\nnew\r\nlines\r\n\r\n\r\n## B\r\nb"
    with pytest.raises(UserError, match="changed elsewhere"):
        edit(grove.store, grove.workspace, note.id, shown, Draft("A", "P2", "30d", "late"))
    edit(grove.store, grove.workspace, note.id, body, Draft("Z", "P1", "9d", "wholly other"))
    assert grove.text() == "## [P1] Z\r\n<!-- TTL: 9d | by: me -->\r\n\r\nwholly other\r\n\r\n\r\n## B\r\nb"
    assert grove.note("Z").id == note.id


def test_a_symlink_is_written_through(grove, home):
    (target := home / "vault.md").write_text("## A\na\n")
    grove.file.symlink_to(target)
    (grove.folder / "memory").mkdir()
    (grove.folder / "memory/again.md").symlink_to(grove.file)
    add(grove, "b")
    assert (grove.file.is_symlink(), target.read_text("utf-8").count("## "), len(grove.notes())) == (True, 2, 2)


@pytest.mark.parametrize("kind", ["other workspace", "other folder", "not markdown", "tracked"])
def test_a_symlink_opens_nothing_else(plant, home, kind):
    grove = plant()
    other = plant("other")
    target = {"not markdown": home / ".profile", "tracked": home / "private.md"}.get(kind, other.file)
    target.write_text("## Secret\nmarmalade\n")
    if kind == "other folder":
        (grove.folder / "memory").symlink_to(other.folder)
    else:
        grove.file.symlink_to(target)
    if kind == "tracked":
        for command in (["init", "-q"], ["add", "MEMORY.md"]):
            subprocess.run(["git", *command], cwd=grove.folder, check=True)
    assert (grove.notes(), grove.search("marmalade"), len(grove.scan().problems)) == ([], [], 1)
    if kind != "other folder":
        with pytest.raises(UserError, match="symlink"):
            add(grove, "b")
    assert target.read_text("utf-8") == "## Secret\nmarmalade\n"
