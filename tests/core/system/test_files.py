"""Atomic writes."""

from app.core.system import files, platform


def test_a_write_removes_what_a_killed_write_of_that_file_left_and_nothing_else(tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        # Without the final rename, each write leaves its temporary file, as a killed process would.
        patched.setattr(platform, "replace", lambda _source, _target: None)
        files.write_atomically(tmp_path / "backup.zip", b"backup.zip")
        files.write_atomically(tmp_path / "other", b"other")
    files.write_atomically(tmp_path / "backup.zip", b"whole")
    leftovers = [path.read_bytes() for path in tmp_path.glob("*.mc-tmp")]
    assert leftovers == [b"other"]
