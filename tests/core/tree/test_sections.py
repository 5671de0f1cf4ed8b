"""Splitting Markdown into notes, and reading their priorities and TTLs."""

import pytest

from app.core.tree.markdown import sections


def notes_in(text):
    """Return the priority, title, TTL and body of each note in a file named "file"."""
    notes = []
    for piece in sections.split(text):
        if piece.level == sections.NOTE_LEVEL:
            section = sections.read(piece.text, default_title="file")
            notes.append((section.priority, section.title, section.ttl, section.body))
    return notes


@pytest.mark.parametrize(
    "heading",
    [
        "## [P1] 端口",
        "## [p1]端口",
        "## 【P1】端口",
        "## ［Ｐ１］ 端口",
        "## (P1) 端口",
        "## P1 端口",
        "## P1：端口",
        "## p1: 端口",
        "## P1端口",
        "## **P1** - 端口",
        "[P1] 端口\n=======",
        "[P1] 端口\n-------",
        "##[P1] 端口",
        "##\u3000[P1] 端口",
        "## **[P1]** 端口",
        "## 端口 [P1]",
        "  ## [P1] - 端口 ##",
        "## \\[P1\\] 端口",
    ],
)
def test_priorities_are_read_as_meant(heading):
    assert notes_in(f"{heading}\n\n8188\n") == [("P1", "端口", "", "8188")]


@pytest.mark.parametrize(
    "title",
    [
        "P2P networking",
        "[P3] Later",
        "P1.5 draft",
        "Why C#",
        "p10 latency",
        "p2 instance pricing",
        "P2-xlarge prices",
        "P1/P2 triage",
        "P1 & P2",
        "P2's limits",
        "GPU instances (p2)",
        "[P2](https://example.invalid) prices",
    ],
)
def test_other_titles_have_no_priority(title):
    assert notes_in(f"## {title}\nx") == [("", title, "", "x")]


@pytest.mark.parametrize(
    ("comment", "ttl"),
    [
        ("<!-- TTL: never -->", "never"),
        ("<!--ttl：30天-->", "30d"),
        ("<!-- TTL: 2 Weeks -->", "14d"),
        ("<!-- TTL: 30d | added: 2027-01-02 11:31 | type: lesson -->", "30d"),
        ("<!-- type: rule | TTL: ９０ｄ -->", "90d"),
        ("<!-- TTL: soon -->", None),
        ("<!-- TTL: 3m -->", None),
        ("<!-- TTL: -5d -->", None),
        ("<!-- TTL 30d -->", "30d"),
    ],
)
def test_ttls_are_read_as_meant(comment, ttl):
    assert notes_in(f"## [P2] A\n\n{comment}\ntext\n") == [("P2", "A", ttl, "text")]


@pytest.mark.parametrize(
    "body",
    [
        "```sh\n## [P2] no\n# nor\n<!-- TTL: 1d -->\n```",
        "~~~~\n```\n## no\n~~~\n## no\n~~~~",
        "- item\n  ```\n  ## no\n  ```",
        "<!--\n## [P2] no\n-->",
        "1. ```sh\n   ## no\n   ```",
        "```\n\nNo\n===\n```",
        "```\n    ```\n## no\n```",
        "a\n\nA sentence above a rule.\n---",
        "### deeper\n#tag and `<!-- TTL: 1d -->`",
        "```\nnever closed",
    ],
)
def test_fences_and_comments_hold_no_notes(body):
    assert notes_in(f"## A\n{body}\n## B\nb") == [("", "A", "", body), ("", "B", "", "b")]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["", "\ufeff", "---\ntitle: x\n## a comment\n---\n", "\ufeff# Mine\n\n"])
def test_the_files_form_makes_no_difference(start, ending):
    text = f"{start}## [P1] A\n<!-- TTL: 9d -->\n\na\nb\n# Part\np\n\nRules\n---\nr\n## A\nc".replace("\n", ending)
    assert notes_in(text) == [
        ("P1", "A", "9d", "a\nb"),
        ("", "Part", "", "p"),
        ("", "Rules", "", "r"),
        ("", "A", "", "c"),
    ]
    assert sections.join(sections.split(text)) == text


def test_a_file_without_sections_is_one_note():
    assert notes_in("# [P2] Monday\n\nTuned it.\n") == [("P2", "Monday", "", "Tuned it.")]
    assert notes_in("---\na: b\n---\nTuned it.") == [("", "file", "", "Tuned it.")]
    assert notes_in("# Only a title\n<!-- and a comment -->\n") == []
    assert notes_in("") == []


@pytest.mark.parametrize(
    ("opening", "later_block"),
    [
        ("```sh", "```sh\nmake\n```"),
        ("~~~", "~~~sh\nmake\n~~~"),
        ("- item\n  ```", "```\nmake\n```"),
        ("<!-- to do", "<!-- remark -->"),
    ],
)
def test_a_later_block_does_not_close_one_that_was_left_open(opening, later_block):
    text = f"## A\n{opening}\n## [P0] B\nb\n## C\n{later_block}\n"
    assert notes_in(text) == [("", "A", "", opening), ("P0", "B", "", "b"), ("", "C", "", later_block)]


def test_text_outside_sections_is_in_notes_too():
    text = "Loose text.\n# Title only\n# Deploys\n- By hand.\n### Detail\nd\n## A\na"
    assert notes_in(text) == [
        ("", "file", "", "Loose text."),
        ("", "Deploys", "", "- By hand.\n### Detail\nd"),
        ("", "A", "", "a"),
    ]
