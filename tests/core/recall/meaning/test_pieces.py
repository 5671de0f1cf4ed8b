"""What text of an item is embedded."""

from app.core.recall.meaning import pieces
from app.core.records import Message, Pack
from app.core.store.passages import PassageKind, PassagePlace, text_at


def pack_of(text, echo=(), **fields):
    return Pack(id="pk", host="dsh", session_id="s", messages=[Message("m", "user", 7, text, echo=echo)], **fields)


def texts_of(pack):
    return [piece.text for piece in pieces.of_pack(pack)]


def test_code_blocks_and_echoes_are_left_out():
    assert texts_of(pack_of("Run\n```sh\nmake all\n```\nand wait")) == ["Run and wait"]
    assert texts_of(pack_of("find the beaver", echo=((9, 15),))) == []
    assert texts_of(pack_of("```\nnever closed")) == []


def test_only_the_start_of_a_long_message_is_taken_and_words_stay_whole():
    english = texts_of(pack_of("beavers " * 1000))
    chinese = texts_of(pack_of("海狸筑坝。" * 1000))
    assert len(english) == len(chinese) == pieces.PIECES_PER_MESSAGE
    assert set(" ".join(english).split()) == {"beavers"}
    assert len(chinese[0]) < len(english[0])


def test_a_piece_names_the_passage_in_which_it_starts():
    pack = pack_of("```\n" + "code\n" * 1000 + "```\nThe dam holds.")
    (piece,) = pieces.of_pack(pack)
    assert piece.time == 7
    assert "The dam holds." in text_at(PassagePlace.unpacked(piece.packed_place), pack, "")


def test_a_title_is_embedded_only_if_the_host_gave_it():
    assert texts_of(pack_of("hello", title="Dams")) == ["hello"]
    title = list(pieces.of_pack(pack_of("hello", title="Dams", titled_by_host=True)))[-1]
    assert title.text == "Dams"
    assert PassagePlace.unpacked(title.packed_place).kind == PassageKind.TITLE
