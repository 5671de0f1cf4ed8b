"""Finding an export's conversations in nested zips and beside a manifest."""

import json

import pytest

from app.core import limits
from tests.core.hosts.exports.chats import chatgpt, import_path, refusal, stored_texts, zipped


def part(text):
    return zipped({"conversations.json": [chatgpt(("user", [text]), chat_id=text)], "user.json": b"not JSON"})


def write_zip(machine, members):
    path = machine.home / "export.zip"
    path.write_bytes(zipped(members))
    return path


@pytest.fixture
def manifest(machine):
    names = ["conversations-000.zip", "conversations-001.zip", "projects-000.zip"]
    files = [{"category": name.split("-")[0], "filename": name} for name in names]
    path = machine.home / "download" / "manifest-1.json"
    path.parent.mkdir()
    path.write_text(json.dumps({"data_files": files}))
    return path


@pytest.mark.parametrize("name", ["Activity/Conversations_1-chatgpt-0001.zip", "anything.zip"])
def test_a_zip_inside_a_zip_is_read(machine, name):
    import_path(machine, write_zip(machine, {name: part("kayak"), "__MACOSX/._conversations.zip": b"no zip"}))
    assert stored_texts(machine) == ["kayak"]


def test_zips_that_the_person_uploaded_are_left_alone(machine):
    members = {"conversations-000.zip": part("kayak"), "file-1.zip": part("uploaded"), "file-2.zip": b"damaged"}
    import_path(machine, write_zip(machine, members))
    assert stored_texts(machine) == ["kayak"]


@pytest.mark.parametrize("is_folder", [False, True])
def test_the_parts_of_a_manifest_are_read_and_missing_ones_named(machine, manifest, is_folder):
    path = manifest.parent if is_folder else manifest
    assert "conversations-000.zip, conversations-001.zip" in refusal(machine, path)

    (manifest.parent / "conversations-000.zip").write_bytes(part("kayak"))
    assert "conversations-001.zip" in import_path(machine, path)["problems"][0]["reason"]

    (manifest.parent / "conversations-001.zip").write_bytes(part("canoe"))
    assert not import_path(machine, path).get("problems")
    assert sorted(stored_texts(machine)) == ["canoe", "kayak"]


def test_zips_nested_too_deeply_are_refused(machine):
    inner = part("kayak")
    for _level in range(limits.EXPORT_ZIP_DEPTH - 1):
        inner = zipped({"inner.zip": inner})
    assert "inside one another" in refusal(machine, write_zip(machine, {"inner.zip": inner}))


def test_too_many_zips_are_refused(machine):
    members = {f"{number}.zip": zipped({}) for number in range(limits.EXPORT_ZIPS)}
    assert "more than" in refusal(machine, write_zip(machine, members))


def test_nested_zips_share_one_limit_on_what_they_unpack(machine, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 1000)
    inner = zipped({"conversations.json": b" " * 5_000_000})
    assert "times its size" in refusal(machine, write_zip(machine, {"inner.zip": inner}))
