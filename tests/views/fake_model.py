"""Stand-ins for the hub and for the installed model, so that the window's tests need neither."""

import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from msgspec.structs import replace

from app.core.operations import meaning
from app.core.recall.meaning import model

# The hub's client reports progress after every 10 MiB.
SENT_BYTES = 11 * 2**20


class StallingHub(ThreadingHTTPServer):
    """A local hub that sends the start of a file and then stalls, or refuses to send it with `is_down`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _HubHandler)
        self.is_down = False
        self.request_count = 0
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.request_count += 1
        if self.server.is_down:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.end_headers()
        with suppress(OSError):  # The download was cancelled.
            self.wfile.write(bytes(SENT_BYTES))
        self.server.closing.wait()

    def log_message(self, *_arguments):
        pass


class FakeStatus:
    """Changes what the window is told about the model, and counts what the window asks."""

    def __init__(self, monkeypatch):
        self.fields = {}
        self.read_count = 0
        self.embedding_starts = 0
        self._real_status = meaning.status
        monkeypatch.setattr(meaning, "status", self._status)
        monkeypatch.setattr(meaning, "embed_in_background", self._embed_in_background)
        monkeypatch.setattr("app.models.meaning.state.POLL_MS", 10)

    def _status(self, memory):
        self.read_count += 1
        return replace(self._real_status(memory), **self.fields)

    def _embed_in_background(self, _memory):
        self.embedding_starts += 1
        self.fields["running"] = True


def write_placeholder_model(folder):
    """Write a folder that passes for an installed model until it is loaded, and return it."""
    folder.mkdir(parents=True)
    for name in model.INSTALLED_FILES:
        (folder / name).write_text("placeholder")
    model.write_manifest(folder)
    return folder
