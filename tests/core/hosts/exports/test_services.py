"""What is kept of ChatGPT's, Claude.ai's and DeepSeek's conversations."""

import json

import pytest

from tests.core.hosts.exports.chats import (
    chatgpt,
    claude_ai,
    claude_message,
    deepseek_node,
    import_path,
    imported_texts,
    refusal,
    write_export,
)

PASTE = {"file_name": "", "extracted_content": "a long paste"}


def tool_use(name, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def test_a_voice_chat_is_kept(machine):
    parts = [{"content_type": "audio_asset_pointer"}, {"content_type": "audio_transcription", "text": "Spoken"}]
    assert imported_texts(machine, chatgpt(("user", parts), ("assistant", parts))) == ["Spoken", "Spoken"]


def test_a_canvas_is_kept_with_its_updates_and_comments(machine):
    update = {"updates": [{"pattern": "(a+)+$", "replacement": "Rent is due."}]}
    chat = chatgpt(
        ("assistant", ['{"name": "letter", "content": "Dear\nsir"}'], "canmore.create_textdoc"),
        ("tool", ["Successfully created"]),
        ("assistant", ["replaced below"], "canmore.update_textdoc"),
        ("assistant", ['{"comments": [{"pattern": "x", "comment": "Too curt."}]}'], "canmore.comment_textdoc"),
        ("assistant", ['{"content": "Stopped in the mid'], "canmore.create_textdoc"),
        ("assistant", ["print(1)"], "python"),
    )
    chat["mapping"]["n2"]["message"]["content"] = {"content_type": "code", "text": json.dumps(update)}
    expected = ["letter\n\nDear\nsir", "Rent is due.", "Too curt.", '{"content": "Stopped in the mid']
    assert imported_texts(machine, chat) == expected


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ('In \ue200entity\ue202["city","Ghent",0]\ue201.\ue200filecite\ue202turn0file0\ue201', "In Ghent."),
        ('A \ue200product_entity\ue202["turn0product1","Kettle"]\ue201', "A Kettle"),
        ("\ue200url\ue202Docs\ue202https://example.test\ue201", "[Docs](https://example.test)"),
        ('\ue203Sure.\ue204\ue200image_group\ue202{"query":["owl"]}\ue201\ue206', "Sure."),
        ("Old【3†source】【注意】", "Old【注意】"),
        ("Stopped\ue200cite\ue202turn", "Stopped"),
    ],
)
def test_references_leave_only_the_words_of_the_sentence(machine, reply, kept):
    assert imported_texts(machine, chatgpt(("assistant", [reply]))) == [kept]


def test_pastes_and_artifacts_are_kept_but_not_uploads_or_other_tools(machine):
    upload = {"file_name": "report.pdf", "extracted_content": "uploaded"}
    blocks = [
        tool_use("artifacts", command="create", title="Poem", content="Roses"),
        tool_use("artifacts", command="update", old_str="Roses", new_str="Tulips"),
        tool_use("create_file", path="/mnt/user-data/outputs/plan.md", file_text="Dig"),
        tool_use("create_file", path="/home/claude/scratch.py", file_text="scratch"),
        tool_use("web_search", query="flowers"),
    ]
    chat = claude_ai(
        claude_message("1", "human", "", attachments=[PASTE, upload]),
        claude_message("2", "assistant", "Here.", blocks),
        claude_message("3", "assistant", '<antArtifact identifier="x" title="Ode">Lilies</antArtifact>'),
    )
    expected = ["a long paste", "Here.\n\nPoem\n\nRoses\n\nTulips\n\nplan.md\n\nDig", "Ode\nLilies"]
    assert imported_texts(machine, chat) == expected


def test_importing_again_adds_what_was_not_kept_under_the_same_ids(machine):
    question = ("user", ["Write a letter"])
    answer = ("assistant", ["Written."])
    imported_texts(
        machine,
        chatgpt(question, ("assistant", [""]), answer),
        claude_ai(claude_message("1", "human", "Read this")),
    )
    texts = imported_texts(
        machine,
        chatgpt(question, ("assistant", ['{"content": "Dear sir"}'], "canmore.create_textdoc"), answer),
        claude_ai(claude_message("1", "human", "Read this", attachments=[PASTE])),
    )
    assert texts == ["Write a letter", "Dear sir", "Written.", "Read this\n\na long paste"]
    assert [row["id"] for row in machine.exported()] == ["n0", "n1", "n2", "1"]


def test_deepseek_keeps_the_newest_branch_in_the_order_of_the_tree(machine):
    mapping = {
        "root": {"parent": None, "message": None},
        "1": deepseek_node("root", 5, REQUEST="泡多久？"),
        "3": deepseek_node("1", 4, THINK="reasoning", SEARCH=None, RESPONSE="三分钟[citation:2]。"),
        "2": deepseek_node("1", 3, RESPONSE="abandoned"),
    }
    chats = [{"id": chat_id, "title": "泡茶", "mapping": mapping} for chat_id in ("d1", "d2")]
    assert imported_texts(machine, *chats) == ["泡多久？", "三分钟。"] * 2
    assert {row["host"] for row in machine.exported()} == {"deepseek"}


def test_extra_fields_do_not_change_the_service(machine):
    claude_chat = claude_ai(claude_message("1", "human", "kayak"), conversation_id="x", mapping={}, packageId="p")
    chatgpt_chat = chatgpt(("user", ["canoe"])) | {"chat_messages": [], "inserted_at": "2026-01-01T00:00:00Z"}
    imported_texts(machine, claude_chat, chatgpt_chat)
    assert {row["text"]: row["host"] for row in machine.exported()} == {"kayak": "claude-ai", "canoe": "chatgpt"}


def test_a_current_node_without_messages_gives_way_to_the_newest(machine):
    chat = chatgpt(("system", [""]), ("user", ["canoe"])) | {"current_node": "n0"}
    assert imported_texts(machine, chat) == ["canoe"]


def test_text_that_cannot_be_read_is_reported(machine):
    unknown = chatgpt(("person", ["canoe"]), chat_id="c2")
    assert "known kind of prompt" in refusal(machine, write_export(machine, unknown))
    assert "has no text" in refusal(machine, write_export(machine, chatgpt()))
    report = import_path(machine, write_export(machine, chatgpt(("user", ["kayak"])), unknown, chatgpt(chat_id="c3")))
    assert report["messages"] == 1
    assert len(report["problems"]) == 1


def test_the_persons_own_canvas_and_a_research_report_are_kept_once(machine):
    chat = chatgpt(("user", ["Check this"]), ("tool", [""]), ("tool", [""]))
    prompt, *widgets = (node["message"] for node in chat["mapping"].values())
    prompt["metadata"] = {"canvas": {"user_created_textdocs": [{"content": "My draft"}]}}
    state = json.dumps({"report_message": {"content": {"parts": ["Findings\ue200cite\ue202x\ue201"]}}})
    for widget in widgets:
        widget["metadata"] = {"chatgpt_sdk": {"widget_state": state}}
    assert imported_texts(machine, chat) == ["Check this\n\nMy draft", "Findings"]
