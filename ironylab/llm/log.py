"""The response log: append-only JSON Lines, one file a model (format in docs/models.md)."""

import re
import threading
from pathlib import Path
from typing import Any

from ironylab.files.jsonl import Entry, append_entry, read_entries
from ironylab.files.redact import public
from ironylab.llm.parse import breakdown, why_unfinished
from ironylab.llm.prompts import LOCAL, Call, Request

FORMAT = 1


def log_path(folder: Path, model: str) -> Path:
    """Two models may share a file, which does no harm: a key includes the model's name."""
    return folder / (re.sub(r"[^\w.-]+", "_", model)[-150:] + ".jsonl")


def _unfinished(entry: Entry, prose: bool = False) -> str:
    request = entry["request"]
    if request["model"].startswith(LOCAL):
        return ""  # it is stopped where we chose, and would only write the same again
    return why_unfinished(entry["reply"], bool(request.get("logprobs")), prose)


class ResponseLog:
    """One model's replies and failed calls.

    `answers` has each request's first finished reply; until there is one, its latest, which can
    say why the rating is missing.
    """

    def __init__(self, folder: Path, model: str) -> None:
        self.path = log_path(folder, model)
        self.answers: dict[str, Entry] = {}
        self.failures: dict[str, Entry] = {}
        self._lock = threading.Lock()
        for _, entry in read_entries(self.path, FORMAT):
            self._index(entry)

    def _index(self, entry: Entry) -> None:
        key = entry["key"]
        if "reply" not in entry:
            self.failures[key] = entry
        elif key not in self.answers or _unfinished(self.answers[key]):
            self.answers[key] = entry
            request = entry["request"]
            if request["model"].startswith(LOCAL) and "response_format" in request:
                # We made it end on its answer, whatever it had drafted. This mark is not stored.
                entry["reply"]["ends_in_answer"] = True

    def why_unfinished(self, call: Call) -> str:
        """Why the logged reply to a call is no answer, such as "empty"; else nothing."""
        entry = self.answers.get(call.key)
        return _unfinished(entry, prose=not call.tasks) if entry else ""

    def what_failed(self, call: Call) -> str:
        """Why a call is lacking: the provider's words, or else what was wrong with its reply."""
        failure = self.failures.get(call.key)
        reply = self.answers.get(call.key)
        if failure and (not reply or failure["time"] > reply["time"]):
            return failure["error"]
        error = breakdown(reply["reply"]) if reply else ""
        words = error.get("message") if isinstance(error, dict) else error
        return str(words or self.why_unfinished(call))[:300]

    def lacks(self, call: Call) -> bool:
        """Whether a run has yet to make this call, or to make it again."""
        return call.key not in self.answers or bool(self.why_unfinished(call))

    def append(self, key: str, repeat: int, request: Request, **outcome: Any) -> None:
        """Write one line, and return only once it is on disk."""
        fields = {"key": key, "repeat": repeat, "request": public(request), **outcome}
        with self._lock:
            self._index(append_entry(self.path, FORMAT, fields))
