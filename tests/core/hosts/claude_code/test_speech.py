"""What counts as said in Claude Code's logs: answers, reasons, plans and pastes, but no wrappers."""

import pytest

from app.core.hosts.values import iso_time
from tests.core.hosts.claude_code.claude_records import REFUSAL, use_tool
from tests.core.hosts.parsed import events_of, said, saved_state
from tests.support import ClaudeLog, append_records

START = iso_time("2025-01-01T12:00:00Z")
COLOUR = {"question": "Which colour?", "header": "Colour", "options": [{"label": "Teal", "description": "calm"}]}
FONT = {"question": "Which font?", "header": "Font"}


@pytest.fixture
def log(machine):
    return ClaudeLog(machine, machine.workspace(), start=START)


def queue(log, operation, second, content=None):
    record = {"type": "queue-operation", "operation": operation, "timestamp": f"2025-01-01T12:00:{second:02}Z"}
    append_records(log.path, record | {"content": content})


def test_an_answer_follows_its_question(machine, log):
    result = {"questions": [COLOUR], "answers": {"Which colour?": "Ochre"}}
    use_tool(log, "AskUserQuestion", {"questions": [COLOUR]}, "Answered.", toolUseResult=result)

    assert said(machine) == [("assistant", "Which colour?\n- Teal: calm"), ("user", "Ochre")]


def test_several_answers_are_labelled_and_keep_their_notes(machine, log):
    result = {
        "questions": [COLOUR, FONT],
        "answers": {"Which colour?": "Teal", "Which font?": ["Serif", "Mono"]},
        "annotations": {"Which colour?": {"notes": "but darker"}},
    }
    use_tool(log, "AskUserQuestion", {"questions": [COLOUR, FONT]}, "Answered.", toolUseResult=result)

    assert said(machine) == [
        ("assistant", "Colour: Which colour?\n- Teal: calm\n\nFont: Which font?"),
        ("user", "Colour: Teal\nbut darker\nFont: Serif, Mono"),
    ]


def test_an_answer_is_read_from_the_output_where_the_fields_are_missing(machine, log):
    output = 'User has answered your questions: "Which font?"="The "old" one". You can now continue.'
    use_tool(log, "AskUserQuestion", {"questions": [FONT]}, output)

    assert said(machine)[-1] == ("user", 'The "old" one')


@pytest.mark.parametrize(
    ("output", "fields"),
    [
        ("Refused.", {"userFeedback": "Use make"}),
        (REFUSAL + "To tell you how to proceed, the user said:\nUse make", {}),
        (REFUSAL + "The user provided the following reason for the rejection: Use make", {}),
        (REFUSAL + "To tell you how to proceed, the user said:\nUse make\n\n<system-reminder>x</system-reminder>", {}),
    ],
)
def test_the_reason_for_a_refusal_is_kept(machine, log, output, fields):
    use_tool(log, "Bash", {"command": "ninja"}, output, is_error=True, **fields)

    assert said(machine) == [("user", "Use make")]


def test_a_refusal_without_typed_words_and_a_quoted_one_say_nothing(machine, log):
    use_tool(log, "Bash", {}, REFUSAL + "STOP and wait.", is_error=True)
    use_tool(log, "Bash", {}, REFUSAL + "the user said:\nThe user wants to clarify these questions.", is_error=True)
    use_tool(log, "Read", {}, REFUSAL + "the user said:\nwords in a file")

    assert said(machine) == []


def test_a_plan_is_kept_once_and_again_if_it_was_edited(machine, log):
    use_tool(log, "ExitPlanMode", {"plan": "Dig a pond"}, REFUSAL, is_error=True)
    use_tool(log, "ExitPlanMode", {"plan": "Dig a pond"}, "Approved.", toolUseResult={"plan": "Dig a pond\n"})
    use_tool(log, "ExitPlanMode", {}, "Approved.", toolUseResult={"plan": "Dig two ponds"})

    assert said(machine) == [("assistant", "Dig a pond"), ("assistant", "Dig two ponds")]


def test_the_prompt_that_carries_out_a_plan_names_it_and_loses_its_hints(machine, log):
    use_tool(log, "ExitPlanMode", {"plan": "Dig a pond"}, REFUSAL, is_error=True)
    cleared = ClaudeLog(machine, machine.workspace(), "cleared")
    hint = "If you need specific details from before exiting plan mode, read the transcript."
    cleared.add("user", f"Implement the following plan:\n\nDig a pond\n\n{hint}\n\nUser feedback on this plan: Go slow")

    prompt, feedback = events_of("claude-code", cleared, "user")
    assert (prompt.text, feedback.text) == ("Implement the following plan:\n\nDig a pond", "Go slow")
    assert prompt.alias == events_of("claude-code", log, "assistant")[0].id


@pytest.mark.parametrize(
    ("role", "logged", "kept"),
    [
        ("user", '\n<pasted_content id="a1">\nline\n</pasted_content id="a1">\n\nSee it', ["line\n\nSee it"]),
        ("user", "What is <pasted_content>?", ["What is <pasted_content>?"]),
        ("user", "<system-reminder>rules</system-reminder>\n<ide_selection>x</ide_selection>Go", ["Go"]),
        ("user", "<user-memory-input>Use tabs</user-memory-input>", ["Use tabs"]),
        ("user", '<teammate-message teammate_id="a">Drop it</teammate-message>', []),
        ("user", "<cross-session-message>\nHello\n</cross-session-message>", []),
        ("user", "Operation stopped by hook: busy", []),
        ("user", "[Image #1]", []),
        ("assistant", "(no content)", []),
        ("assistant", "<thinking>hmm</thinking>\n\nDone.", ["Done."]),
    ],
)
def test_wrappers_and_placeholders_are_left_out(log, role, logged, kept):
    log.add(role, logged)

    assert [event.text for event in events_of("claude-code", log, role)] == kept


def test_a_queued_message_of_another_agent_is_left_out(machine, log):
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": "Hi", "origin": {"kind": "peer"}}
    log.add("attachment", "", attachment=attachment)

    assert said(machine) == []


def test_a_prompt_that_an_older_version_only_queued_is_kept(machine, log):
    log.turn("Start", "Working.")
    queue(log, "enqueue", 3, "taken back")
    queue(log, "popAll", 4, "taken back")
    queue(log, "enqueue", 5, "Mind the cat")
    machine.run("sync")
    assert b"the cat" not in saved_state("claude-code", log)
    queue(log, "remove", 6)
    queue(log, "enqueue", 7, "Next")
    log.time += 10_000
    log.add("assistant", "I will.", version="2.1.37")
    queue(log, "dequeue", 20)
    log.add("user", "Next")

    assert [text for _role, text in said(machine)] == ["Start", "Working.", "Mind the cat", "I will.", "Next"]


def test_a_queued_prompt_with_an_attachment_is_kept_once(machine, log):
    queue(log, "enqueue", 0, "Mind the cat")
    queue(log, "remove", 1)
    log.add("attachment", "", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "Mind the cat"})
    log.add("assistant", "I will.", version="2.1.90")

    assert said(machine) == [("user", "Mind the cat"), ("assistant", "I will.")]


def test_only_an_unknown_record_with_text_is_signalled(log):
    log.add("user", [{"type": "voice", "text": "Hello"}])
    append_records(
        log.path,
        {"type": "whisper", "note": {"words": "please keep the old name"}},
        {"type": "heartbeat", "count": 3, "id": "a1", "folder": "/my own old folder/x"},
        {"type": "last-prompt", "lastPrompt": "please keep the old name"},
    )

    assert [event.name for event in events_of("claude-code", log, "unknown")] == ["user/voice", "whisper"]
