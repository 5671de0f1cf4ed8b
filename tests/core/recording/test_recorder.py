"""Catching up when something fails."""

import pytest

from app.core.system import files
from tests.core.store.places import brain_folder


@pytest.mark.usefixtures("brain_place")
def test_a_brain_that_cannot_be_written_stops_no_other(machine, monkeypatch):
    write_atomically = files.write_atomically

    def write_unless_locked(path, *arguments, **options):
        if "packs" in path.parts and path.is_relative_to(brain_folder(machine, "locked")):
            raise PermissionError(13, "Permission denied", str(path))
        write_atomically(path, *arguments, **options)

    machine.talk("refused", workspace="locked")
    machine.talk("kept", workspace="open")
    with monkeypatch.context() as patched:
        patched.setattr(files, "write_atomically", write_unless_locked)
        problems = machine.ask("sync")["problems"]
        assert [problem["path"] for problem in problems] == [str(machine.workspace("locked"))]
        assert machine.texts() == ["kept", "OK."]
    assert "refused" in machine.texts()
