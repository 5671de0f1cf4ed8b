"""A model hub on the loopback address, which serves the real files."""

import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from app.core.recall.meaning import model
from tests.support.models import SNAPSHOT

CHUNK_BYTES = 2**20


class MockHub(ThreadingHTTPServer):
    """Use it in a `with`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        # The path and the headers of each request.
        self.requests = []
        self.is_refusing = False
        self.is_corrupting = False
        # If set, a response stalls after this many bytes.
        self.stall_after = None
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_error):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers))
        folder, _slash, name = self.path.rpartition("/")
        if hub.is_refusing or folder != f"/{model.REPOSITORY}/resolve/{model.COMMIT}":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        size = (SNAPSHOT / name).stat().st_size
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").removesuffix("-"))
        self.send_response(HTTPStatus.PARTIAL_CONTENT if start else HTTPStatus.OK)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(size - start))
        self.end_headers()
        with (SNAPSHOT / name).open("rb") as file, suppress(ConnectionError):
            file.seek(start)
            self._send_rest(file)

    def log_message(self, *_arguments):
        pass

    def _send_rest(self, file):
        hub = self.server
        while data := file.read(CHUNK_BYTES):
            self.wfile.write(data[::-1] if hub.is_corrupting else data)
            if hub.stall_after and file.tell() >= hub.stall_after:
                hub.closing.wait()
                return
