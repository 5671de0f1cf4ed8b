"""Exporting as Markdown files."""

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from app.core.operations.transfer.export import file_name


def test_markdown_is_a_file_per_session_in_which_text_stays_text(machine):
    log = machine.talk("<img src=x> ![a](http://x/y.png) `List<T>`\n```py\nif a<b: pass", "after the open fence")
    log.event("session/title", title='../../CON: "a" [[b]]\n---')
    machine.talk("second")
    machine.run("sync")
    vault = machine.home / "vault"
    machine.run("export", "--all", "--format", "markdown", "--out", vault)

    paths = list(vault.rglob("*.md"))
    assert [path.parent.name for path in paths] == ["main", "main"]
    (titled_path,) = [path for path in paths if "CON" in path.name]
    _before, front_matter, body = titled_path.read_text("utf-8").split("---\n", maxsplit=2)
    assert YAML(typ="safe").load(front_matter)["title"] == '../../CON: "a" [[b]] ---'

    html = MarkdownIt().render(body)
    assert "<img" not in html
    assert "<code>List&lt;T&gt;</code>" in html
    assert "if a&lt;b: pass" in html
    assert "<p>after the open fence</p>" in html


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("nul.txt", "_nul.txt"),
        ("a/b\\c:d. ", "a b c d"),
        ("..", "_"),
        ("长" * 99, "长" * 40),
    ],
)
def test_file_names_are_safe_on_windows(text, name):
    assert file_name(text) == name
