"""`ironylab collect`: serve the questionnaire, and nothing else, over HTTP."""

import contextlib
import json
import os
import socket
import sys
import threading
import time
import traceback
import unicodedata
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from ironylab.errors import StudyError
from ironylab.files.secret import user_folder
from ironylab.prose import count
from ironylab.survey.formats import web_page
from ironylab.survey.questionnaire import UNFILLED, Questionnaire
from ironylab.survey.store import EVENTS, Store, Unknown, erase
from ironylab.survey.tally import headline, tally

LOG = "answers.jsonl"
IGNORED = [LOG, f".{LOG}.partial", ".lock", ".gitignore"]
LARGEST_REQUEST = 8192  # bytes; a page of answers takes about 100
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "connect-src 'self'; img-src data:"
)


class Collector(ThreadingHTTPServer):
    request_queue_size = 512  # a whole class may press Next at once
    # Elsewhere this allows a quick restart; on Windows it would take over a port that is in use.
    allow_reuse_address = sys.platform != "win32"
    allow_reuse_port = False

    def __init__(self, address: tuple[str, int], store: Store) -> None:
        super().__init__(address, _Handler)
        self.store, self.page = store, web_page(store.survey, served=True).encode()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Phones drop connections all the time, and the usual report would name the address."""
        if not isinstance(sys.exception(), ConnectionError):
            traceback.print_exc()


class _Handler(BaseHTTPRequestHandler):
    server: Collector
    timeout = 15

    def do_GET(self) -> None:
        if urlsplit(self.path).path == "/":
            self._reply(200, self.server.page, "text/html; charset=utf-8")
        else:
            self._json(404, error="there is no such page")

    def do_POST(self) -> None:
        event, length = self.path.removeprefix("/"), self.headers.get("Content-Length", "")
        if event not in EVENTS:
            return self._json(404, error="there is no such page")
        if not length.isdecimal() or len(length) > 9 or int(length) > LARGEST_REQUEST:
            return self._json(
                413, error=f"a request must state a length of at most {LARGEST_REQUEST} bytes"
            )
        body = self.rfile.read(int(length))
        if self.headers.get_content_type() != "application/json":  # which no HTML form can send
            return self._json(415, error="send application/json")
        try:
            progress = self.server.store.handle(event, json.loads(body))
        except Unknown as error:
            return self._json(409, error=str(error))
        except (ValueError, RecursionError) as error:
            return self._json(400, error=str(error))
        except OSError as error:
            print(f"An answer could not be saved: {error.strerror}.", flush=True)
            return self._json(503, error="the answer could not be saved")
        self._json(200, **progress)

    def _json(self, status: int, **content: Any) -> None:
        self._reply(status, json.dumps(content).encode(), "application/json")

    def _reply(self, status: int, body: bytes, kind: str) -> None:
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.send_header("Content-Security-Policy", POLICY)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        """The usual log would keep participants' addresses."""


def _report(store: Store, stopped: threading.Event) -> None:
    """Print the tally when it changes. This has a thread, so that a held terminal stops nobody."""
    shown = ""
    while True:
        now = headline(store)
        if now != shown:
            # Only the first count, of those who finished, alters the tables.
            whole = now.split()[:1] != shown.split()[:1]
            print(time.strftime("%H:%M"), tally(store) if whole else now, flush=True)
            shown = now
        if stopped.wait(1):
            return print("Stopped.", tally(store), flush=True)


@contextlib.contextmanager
def _alone(lock: Path, otherwise: str) -> Iterator[None]:
    try:
        with FileLock(lock, timeout=0):
            yield
    except Timeout:
        raise StudyError(otherwise) from None


def collect(survey: Questionnaire, out: Path, host: str, port: int) -> None:
    """Serve until interrupted."""
    out.mkdir(parents=True, exist_ok=True)
    ignored = out / ".gitignore"
    there = ignored.read_text(encoding="utf-8").splitlines() if ignored.exists() else []
    ignored.write_text("\n".join(dict.fromkeys([*there, *IGNORED])) + "\n", encoding="utf-8")
    with contextlib.ExitStack() as held:
        saving = f"Another `ironylab collect` is already saving to {out}."
        held.enter_context(_alone(out / ".lock", saving))
        if port:  # Windows and macOS would let two servers listen on it, at different addresses
            serving = f"Another `ironylab collect` is using port {port}; name another with --port."
            held.enter_context(_alone(user_folder() / f"port-{port}.lock", serving))
        store = Store(out / LOG, survey)
        try:
            server = held.enter_context(Collector((host, port), store))
        except (OSError, OverflowError) as error:
            raise StudyError(f"Cannot listen on {host}, port {port}: {error}.") from None
        if UNFILLED in survey["words"]["consent"]:
            print("The consent text is still a placeholder (ironylab survey --consent FILE).")
        print(f"Saving to {store.path}, which holds {count(len(store.sittings), 'sitting')}.")
        name = socket.gethostname() if host == "0.0.0.0" else host
        print(f"Serving at http://{name}:{server.server_port}/ until Ctrl-C.", flush=True)
        if host == "0.0.0.0" and "WSL_DISTRO_NAME" in os.environ:
            print("Under WSL 2, other devices need a way in: see docs/questionnaires.md.")
        stopped = threading.Event()
        reporter = threading.Thread(target=_report, args=(store, stopped), daemon=True)
        with contextlib.suppress(KeyboardInterrupt):
            reporter.start()
            server.serve_forever()
        stopped.set()
        reporter.join()


def erase_person(answers: Path, name: str) -> int:
    """Erase a person from a log, or the log in a folder, and say how many sittings they had."""
    log = answers / LOG if answers.is_dir() else answers
    if not log.is_file():
        raise StudyError(f"No file {log}; name the folder that `ironylab collect` saved to.")
    running = "Stop `ironylab collect` first. People go on where they were when it starts again."
    with _alone(log.with_name(".lock"), running):
        return erase(log, unicodedata.normalize("NFC", name.strip()))
