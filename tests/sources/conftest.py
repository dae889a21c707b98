"""A loopback server that stands in for the public services. No test here can reach any other address."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from airside.sources import download


class Handler(BaseHTTPRequestHandler):
    """Answers with the server's next fault, if one is queued, and otherwise with `server.answer(path, query)`."""

    def do_GET(self):
        address = urlsplit(self.path)
        query = parse_qs(address.query)
        self.server.requests.append((address.path, query))
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = b"<!DOCTYPE html><p>Maintenance" if fault == "html" else self.server.answer(address.path, query)
        status = fault if isinstance(fault, int) else 404 if body is None else 200
        body = body if status == 200 else b"error"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault in ("stall", "cut") else body)
        if fault == "stall":
            self.server.finished.wait(5)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Every request is sent here, with its real host as the first part of the path. Waits are recorded, not slept."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.faults, server.waits, server.finished = [], [], [], threading.Event()
    server.answer, server.cache = lambda path, query: None, tmp_path / "cache"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    session = requests.Session()
    session.trust_env = False

    def get(url, **options):
        return session.get(f"http://127.0.0.1:{server.server_port}/{url.removeprefix('https://')}", **options)

    monkeypatch.setattr(download.requests, "get", get)
    monkeypatch.setattr(
        download, "time", type("Clock", (), {"sleep": server.waits.append, "monotonic": time.monotonic})
    )
    monkeypatch.setattr(download, "TIMEOUT_S", 1)
    monkeypatch.delenv("AIRSIDE_DATA", raising=False)
    monkeypatch.setenv("AIRSIDE_CACHE", str(server.cache))
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()
