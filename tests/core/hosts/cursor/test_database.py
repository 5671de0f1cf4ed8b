"""Reading Cursor's chats."""

import json
import sqlite3
from contextlib import closing

from app.core.hosts import tool_calls
from app.core.hosts.cursor import editor_location
from app.core.system.folders import Folders
from tests.core.hosts.pi.logs import START, iso
from tests.core.hosts.stored import events, said_texts


def put(folder, table, values):
    path = editor_location().path(Folders.of_user()) / "User" / folder / "state.vscdb"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        rows = [(key, value and json.dumps(value)) for key, value in values.items()]
        database.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
    return path


def write_chat(*bubbles, chat="k1", **fields):
    """Return the chat's log."""
    bubbles = [bubble | {"bubbleId": f"{chat}-{index}"} for index, bubble in enumerate(bubbles)]
    headers = [{"bubbleId": bubble["bubbleId"], "type": bubble["type"]} for bubble in bubbles]
    values = {f"bubbleId:{chat}:{bubble['bubbleId']}": bubble for bubble in reversed(bubbles)}
    values[f"composerData:{chat}"] = {"createdAt": START, "fullConversationHeadersOnly": headers} | fields
    return f"{put('globalStorage', 'cursorDiskKV', values | {'composerData:deleted': None})}#{chat}"


def test_a_chat_is_followed_in_the_folder_that_it_names(machine):
    workspace = {"uri": {"external": machine.workspace().as_uri()}}
    context = {"tokensUsed": 30, "tokenLimit": 100}
    command = {"name": "run_terminal_command_v2", "params": '{"command": "ls"}', "result": '{"output": "a\\nb"}'}
    edit = {"name": "edit_file", "rawArgs": '{"target_file": "a.txt"}'}
    bubbles = [
        {"type": 1, "text": "walrus", "createdAt": iso(1), "contextWindowStatusAtCreation": context},
        {"type": 2, "thinking": {"text": "Hmm"}},
        {"type": 2, "toolFormerData": command},
        {"type": 2, "toolFormerData": edit},
    ]
    log = write_chat(*bubbles, workspaceIdentifier=workspace)
    assert said_texts(machine) == ["walrus"]
    write_chat(*bubbles, {"type": 2, "text": "Done."}, workspaceIdentifier=workspace, name="Named")
    write_chat({"type": 1, "text": "a task"}, chat="k2", subagentInfo={"parentComposerId": "k1"})
    assert said_texts(machine) == ["walrus", "Done."]
    assert machine.found("walrus") == ["k1"]
    assert machine.exported()[0]["title"] == "Named"
    actions = [tool_calls.actions(call) for call in events("cursor", log, "tool-call")]
    assert actions == [[("command", "ls")], [("edit", "a.txt")]]
    assert [event.text for event in events("cursor", log, "reasoning", "tool-result")] == ["Hmm", "a\nb"]
    assert [(event.tokens, event.window) for event in events("cursor", log, "pressure")] == [(30, 100)]


def test_an_older_chat_gets_its_folder_from_the_workspace_and_its_times_from_replies(machine):
    listing = put(
        "workspaceStorage/w1", "ItemTable", {"composer.composerData": {"allComposers": [{"composerId": "k1"}]}}
    )
    listing.with_name("workspace.json").write_text(json.dumps({"folder": machine.workspace().as_uri()}))
    reply = {"type": 2, "text": "Yes.", "timingInfo": {"clientRpcSendTime": START + 5}}
    log = write_chat({"type": 1, "text": "walrus"}, reply, {"type": 1, "text": "More"}, lastUpdatedAt=START + 9)
    write_chat(chat="k2", conversation=[{"type": 1, "bubbleId": "b1", "text": "unlisted walrus"}])
    assert sorted(said_texts(machine)) == ["More", "Yes.", "unlisted walrus", "walrus"]
    assert machine.found("walrus") == ["k1"]
    assert [event.time - START for event in events("cursor", log, "user", "assistant")] == [5, 5, 9]
