"""JSON with comments, and JSON5."""

import json
import re

import pytest

from app.agent.connect.json_editor import JsonEditor, JsonItemEditor
from app.agent.connect.json_reader import JsonReader

WITH_COMMENTS = [
    "// only this",
    "/* { */ {} // }",
    "{ // nothing yet\n}",
    '{"mcp": {/* none */}}',
    '{\n  "a": 1 // last\n}\n',
    '{\n  "a": 1, // last\n  // "mcp": {},\n}\n',
    '{\r\n\t"mcp": {"servers": {"x": {"url": "http://a/*b*/"},},},\r\n}\r\n',
]
ONLY_JSON5 = [
    "{mcp: {servers: {'x': {args: ['it\\'s', \"}\"]}}}, $n: +.5, h: 0xFF, i: -Infinity}",
    "{'mcp': {}, 名: 'a\\\nb', tools: {profile: 'coding'} /* end */}",
]


@pytest.mark.parametrize("original", WITH_COMMENTS + ONLY_JSON5)
def test_connecting_keeps_every_character_and_disconnecting_gives_the_original(machine, home, original):
    path = home / ".openclaw/openclaw.json"
    path.parent.mkdir()
    path.write_bytes(original.encode())

    machine.run("connect", "openclaw", "--yes")
    connected = path.read_bytes().decode()
    assert re.search(".*?".join(re.escape(character) for character in original), connected, re.DOTALL)
    settings = JsonReader(connected, "json5").document()
    assert settings["mcp"]["servers"]["memory-calendar"]["args"] == ["mcp"]
    assert settings["tools"]["toolSearch"] is False

    machine.run("disconnect", "openclaw", "--yes")
    assert path.read_bytes().decode() == original


def test_json5s_values_are_read():
    text = r"{a: '\x41\u4e2d\ud83d\ude00\n\q', b: [0x10, .5, true, null,],}"
    assert JsonReader(text, "json5").document() == {"a": "A中😀\nq", "b": [16, 0.5, True, None]}


@pytest.mark.parametrize(
    ("syntax", "text"),
    [("json", text) for text in WITH_COMMENTS]
    + [("jsonc", text) for text in ONLY_JSON5]
    + [("json5", text) for text in ("{", "{a}", "{a: b}", "{a: 1 b: 2}", "{,}", "{} {}", "{a: 'x}", "/* {}", "{a: [")],
)
def test_what_the_host_could_not_read_is_refused(syntax, text):
    with pytest.raises(ValueError):
        JsonReader(text, syntax).document()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"ours": 1, /* b */ "b": 2}', '{ /* b */ "b": 2}'),
        ('{"a": 1, // a\n "ours": 1 // why\n}', '{"a": 1 // a\n  // why\n}'),
        ('{"a": 1, // a\n "ours": 1}', '{"a": 1 // a\n }'),
        ('{\n "a": 1,\n "ours": 1,\n "b": 2\n}', '{\n "a": 1,\n "b": 2\n}'),
    ],
)
def test_comments_that_were_written_around_a_value_survive_its_removal(text, expected):
    assert JsonEditor("jsonc", ("ours",)).without_value(text) == expected


def test_an_item_is_removed_from_the_middle_of_a_list():
    shorter = JsonItemEditor("json", ("allow",), "ours").without_value('{"allow": ["a", "ours", "b"]}')
    assert json.loads(shorter) == {"allow": ["a", "b"]}


def test_a_new_file_is_laid_out_as_usual():
    text = JsonItemEditor("json", ("permissions", "allow"), "ours").with_value("", "ours")
    assert text == json.dumps({"permissions": {"allow": ["ours"]}}, indent=2) + "\n"
