"""Installing the model from a hub and from a folder, and removing it."""

import os
import subprocess
import sys

import pytest

from app.core.recall.meaning import conversion, model
from tests.core.recall.meaning.mock_hub import MockHub
from tests.core.recall.meaning.vectors import compare, vector_file, wait_until
from tests.support.models import HUB_CACHE, SNAPSHOT

pytestmark = pytest.mark.system_clock
INSTALL = [sys.executable, "-m", "app", "meaning", "install", "--yes"]
MEGABYTE = 1_000_000


@pytest.fixture(autouse=True)
def no_hub_settings(machine, real_model, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("HF_", "HUGGINGFACE_")):
            monkeypatch.delenv(name)
    yield
    machine.run("meaning", "remove")  # It is large.


@pytest.fixture
def hub(monkeypatch):
    with MockHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield hub


def run(command=INSTALL):
    """The hub's client reads its settings once, so it needs a new process."""
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def state(machine):
    return machine.ask("meaning", "status")["state"]


def test_it_shows_the_size_and_the_source_and_asks(machine, hub):
    shown = machine.run("meaning", "install", code=1).out
    assert "476 MB" in shown
    assert hub.address in shown
    assert hub.requests == []


def test_a_killed_download_resumes_sends_no_token_and_leaves_only_the_model(machine, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_invented")
    machine.talk("Knead the dough", id="recipe")
    machine.run("sync")
    hub.stall_after = 50 * MEGABYTE
    with subprocess.Popen(INSTALL, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: bytes_in(machine.folders.data) > 40 * MEGABYTE)
            assert "Another" in run().stderr
        finally:
            process.kill()
    assert state(machine) == "absent"

    hub.stall_after = None
    assert run().stderr == ""
    assert list(compare(machine, "baking bread")) == ["recipe"]
    assert bytes_in(machine.home) == pytest.approx(model.INSTALLED_BYTES, abs=2 * MEGABYTE)
    ranges = [headers["Range"] for _path, headers in hub.requests]
    assert ranges[:-1] == [None, None]
    assert int(ranges[-1].removeprefix("bytes=").removesuffix("-")) > 30 * MEGABYTE
    assert not any("Authorization" in headers for _path, headers in hub.requests)

    machine.run("meaning", "remove")
    assert bytes_in(machine.home) < MEGABYTE


def test_a_corrupt_download_is_deleted(machine, hub):
    hub.is_corrupting = True
    finished = run()
    assert finished.returncode == 1
    assert "not the publisher's file" in finished.stderr
    assert state(machine) == "absent"
    assert bytes_in(machine.home) < MEGABYTE


def test_a_refusal_is_one_line_with_a_remedy(hub):
    hub.is_refusing = True
    (line,) = run().stderr.splitlines()
    assert "HF_ENDPOINT" in line


def test_files_in_the_hubs_cache_are_not_downloaded_and_let_doctor_repair_the_model(machine, hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(HUB_CACHE))
    assert run().returncode == 0
    (machine.folders.model / model.NETWORK_FILE).unlink()
    assert "meaning install" in machine.run("doctor", code=1).out
    assert "Search by meaning is on" in run([sys.executable, "-m", "app", "doctor", "--fix"]).stdout
    assert hub.requests == []


def test_doctor_downloads_nothing(machine, hub, with_model):
    (with_model / model.NETWORK_FILE).unlink()
    assert run([sys.executable, "-m", "app", "doctor", "--fix"]).returncode == 1
    assert hub.requests == []


def test_doctor_finds_and_drops_damaged_vectors(machine, with_model):
    machine.talk("Knead the dough")
    machine.embed()
    path = vector_file(machine)
    path.write_bytes(path.read_bytes()[::-1])
    assert str(path) in machine.run("doctor", code=1).out
    assert "0 of 2" in machine.run("doctor", "--fix").out


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege")
def test_a_snapshot_with_symlinks_installs(machine, tmp_path):
    for published in model.PUBLISHED_FILES:
        (tmp_path / published.name).symlink_to(SNAPSHOT / published.name)
    assert machine.ask("meaning", "install", "--from", tmp_path, "--yes")["state"] == "ready"


def test_another_machines_model_replaces_a_damaged_one(machine, real_model, with_model):
    machine.talk("Knead the dough")
    machine.run("sync")
    (with_model / model.TOKENIZER_FILE).write_bytes(b"")
    status = machine.ask("meaning", "install", "--from", real_model, "--yes")
    assert (status["state"], status["embedded"], status["total"], status["running"]) == ("ready", 2, 2, False)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("README.md", "has no sentencepiece.bpe.model"),
        (model.PUBLISHED_TOKENIZER.name, "is incomplete, or is not the file of"),
        (model.MANIFEST_FILE, "is incomplete or damaged"),
    ],
)
def test_a_wrong_folder_is_refused_and_the_installed_model_stays(machine, with_model, tmp_path, name, complaint):
    (tmp_path / name).write_text("{}")
    assert complaint in machine.run("meaning", "install", "--from", tmp_path, "--yes", code=1).err
    assert state(machine) == "ready"


def test_an_interrupted_conversion_leaves_no_model(machine, monkeypatch):
    def interrupt(*_arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(conversion, "convert", interrupt)
    machine.run("meaning", "install", "--from", SNAPSHOT, "--yes", code=130)
    assert state(machine) == "absent"
