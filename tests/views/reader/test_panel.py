"""The reader panel, used with the mouse and the keyboard in a real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from app.views.reader.text_block import LINE_HEIGHT

ANSWER = "Use **tiled** 😀 decoding in `vae.py` today.\n\n```sh\nmake run\n```"


@pytest.fixture
def reader(ui, machine):
    """The reader, open on a question, a tool call, `ANSWER` and a checkpoint."""
    log = machine.session()
    log.user("Why is the GPU full?")
    call = log.call("bash", {"command": "nvidia-smi"})
    log.result(call, "11874 MiB\nof 12288")
    log.assistant(ANSWER, reasoning="Think first.", pressure=0.6)
    log.event("turn/end")
    machine.run("sync")
    return ui.open(workspace=machine.workspace()).page.reader


def text_rows(view, entry_index):
    """Return the indexes of the rows that show an entry's text."""
    rows = view.transcript_layout.rows
    return [index for index, row in enumerate(rows) if row.entry_index == entry_index and row.chunk]


def visible_texts(view, entry_index):
    """Return the text that each block of an entry shows."""
    texts = []
    for row in text_rows(view, entry_index):
        blocks = view.transcript_layout.chunk_layout(row).blocks
        texts.extend(block.visible_text for block in blocks)
    return texts


def box_of(view, text, entry_index=1):
    """Return where a piece of an entry's stored text is in the viewport."""
    layout = view.transcript_layout
    start = view.entries[entry_index].text.index(text)
    span = (start, start + len(text))
    for row in text_rows(view, entry_index):
        for block in layout.chunk_layout(row).blocks:
            if boxes := list(block.boxes(span, LINE_HEIGHT)):
                box_in_transcript = boxes[0].translated(layout.text_origin(row))
                return box_in_transcript.translated(0, -view.top).toRect()
    raise AssertionError(f"{text!r} is not shown")


def drag_over(view, first, last):
    """Drag from the left edge of the text `first` to the right edge of the text `last`."""
    start = box_of(view, first)
    start.setWidth(1)
    end = box_of(view, last)
    end.setLeft(end.right())
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=start.center())
    QTest.mouseMove(view.viewport(), end.center())
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=end.center())


def clipboard():
    return QGuiApplication.clipboard().text()


def pins(machine):
    answer = machine.ask("pins", "-w", machine.workspace())
    return [pin["text"] for pin in answer["pins"]]


def test_markdown_is_shown_without_its_signs_and_the_checkpoint_is_marked(reader):
    assert visible_texts(reader.view, 1) == ["Use tiled 😀 decoding in vae.py today.", "make run"]
    assert "Memory checkpoint saved · 50%" in reader.view.entries[-1].summary


def test_html_and_file_names_stay_as_written(ui, machine):
    text = '<img src="/etc/x.png"> List<String> in __init__.py &amp; src/*.py, a*b*c'
    machine.talk(text, text)
    machine.run("sync")
    reader = ui.open().page.reader
    assert visible_texts(reader.view, 0) == [text]
    assert visible_texts(reader.view, 1) == [text]
    assert reader.title.textFormat() == Qt.TextFormat.PlainText


@pytest.mark.parametrize(
    ("first", "last", "copied"),
    [
        ("vae", ".py", "vae.py"),
        ("tiled", "decoding", "**tiled** 😀 decoding"),
        ("in ", "vae.py", "in `vae.py`"),
    ],
)
def test_a_selection_copies_the_stored_text(ui, reader, first, last, copied):
    drag_over(reader.view, first, last)
    ui.press("Ctrl+C")
    assert clipboard() == copied


def test_code_and_the_whole_conversation_are_copied_by_their_buttons(ui, reader):
    view = reader.view
    code_row = text_rows(view, 1)[-1]
    copy_button = view.transcript_layout.copy_button_rect(code_row)
    ui.click(view.viewport(), copy_button.center().toPoint())
    assert clipboard() == "make run"
    ui.click("Copy")
    assert "Why is the GPU full?" in clipboard()
    assert clipboard().endswith(ANSWER)


def test_a_word_is_pinned_and_that_can_be_undone(ui, reader, machine):
    word = box_of(reader.view, "decoding")
    QTest.mouseDClick(reader.view.viewport(), Qt.MouseButton.LeftButton, pos=word.center())
    ui.click("Pin")
    assert pins(machine) == ["decoding"]
    ui.click("Undo")
    assert pins(machine) == []


def test_a_message_is_pinned_by_keyboard(ui, reader, machine):
    ui.press("Return", "Down", "Shift+F10")
    ui.choose("Pin message")
    assert pins(machine) == [ANSWER]


def test_the_original_folds_tool_calls(ui, reader):
    view = reader.view
    ui.click("Original")
    tool = [entry.kind for entry in view.entries].index("tool")
    assert view.entries[tool].summary == "nvidia-smi"
    assert view.entries[tool].detail == "Tool call · 2 lines of output"
    assert visible_texts(view, tool) == []
    ui.click(view.viewport(), view.transcript_layout.entry_rect(tool).center().toPoint())
    assert "11874 MiB" in visible_texts(view, tool)[0]
    ui.press("Space")
    assert visible_texts(view, tool) == []
    ui.press("Ctrl+E")
    assert [entry.kind for entry in view.entries] == ["user", "assistant", "checkpoint"]


def test_a_note_is_made_from_the_selection_and_links_back(ui, reader, machine):
    drag_over(reader.view, "Use", "today.")
    ui.click("More")
    ui.choose("Make a note…")
    assert "has no memory tree yet" in ui.window.notice.label.text()
    machine.run("tree", "init", "-w", machine.workspace(), "--yes")
    ui.click("More")
    ui.choose("Make a note…")
    QTest.keyClicks(ui.dialog().findChild(QLineEdit), "Decoding")
    ui.answer()
    notes = (machine.workspace() / "MEMORY.md").read_text("utf-8")
    assert "Decoding" in notes
    assert ANSWER.splitlines()[0] in notes
    assert reader.item_id in notes


def test_selected_text_is_forgotten_after_asking(ui, reader, machine):
    drag_over(reader.view, "vae", ".py")
    ui.open_menu(reader.view.viewport(), box_of(reader.view, "vae").center())
    ui.choose("Forget selected text…")
    assert "vae.py" in machine.texts()[1]
    ui.answer()
    assert machine.files_holding("vae.py") == []
    assert "vae.py" not in reader.view.entries[1].text


def test_a_pack_is_forgotten_and_the_next_one_opens(ui, window, store):
    ui.click("More")
    ui.choose("Forget this pack…")
    ui.answer()
    assert store.found("nginx") == []
    assert "retry" in window.page.reader.title.text()


def test_continuing_a_session_gives_its_command(ui, machine, monkeypatch):
    def fake_resume_command(_memory, host, session):
        return f"{host} {session}"

    monkeypatch.setattr("app.models.reader.transcript.resume_command", fake_resume_command)
    machine.talk("hello", id="abc")
    machine.run("sync")
    ui.open()
    ui.click("More")
    ui.choose("Continue this session…")
    ui.press("Return")
    assert clipboard() == "dsh abc"


def test_a_huge_message_is_laid_out_only_where_it_is_looked_at(ui, machine):
    dump = "".join(f"line {number} of the dump\n" for number in range(20_000))
    machine.talk("dump it", dump + "the very end")
    machine.run("sync")
    view = ui.open().page.reader.view
    ui.press("Return", "End")
    view.grab()
    layout = view.transcript_layout
    laid_out_chunks = layout.chunk_layout.cache_info().misses
    assert laid_out_chunks < 10
    assert len(layout.rows) > 200
    assert layout.entry_rect(1).bottom() <= view.top + view.viewport().height()
    ui.press("PgUp", "Home")
    assert view.top == 0
