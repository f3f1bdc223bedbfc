"""What `ironylab collect` receives: checked, counted once, and on disk before the reply."""

import copy
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ironylab.errors import StudyError
from ironylab.files.jsonl import Entry, append_entry, read_entries, remove_entries
from ironylab.survey.questionnaire import TEXT_ID, Questionnaire, scale_of, text_id

FORMAT = 1
ABANDONED = timedelta(hours=1)  # after this long in silence, a person's list is dealt again
EVENTS = ("resume", "start", "answer", "finish", "withdraw")  # what the page may ask for
ACCOUNT = re.compile(r"[^\x00-\x1f\ud800-\udfff]{0,256}")  # an id from a link, in any script

WORDING_ID = re.compile(r"[\w-]{0,64}")


class Rejected(ValueError):
    """A request that the questionnaire's own page would not send."""


class Unknown(Rejected):
    """An answer from a sitting that the log does not have: it was erased, or is in another log."""


@dataclass
class Sitting:
    line: int  # where it starts in the log
    survey: str
    list: str
    language: str
    account: str
    began: datetime
    last: datetime
    pages: dict[str, Entry] = field(default_factory=dict)
    finished: bool = False
    age: int | None = None
    gender: str | None = None
    about: dict[str, Any] = field(default_factory=dict)
    seconds: float | None = None
    wordings: frozenset[str] = frozenset()  # of its answers; "" where an older log does not say
    consented: bool = True  # older logs note a withdrawal, and keep the answers

    @property
    def attention_passed(self) -> bool | None:
        checks = [page["attention"] for page in self.pages.values() if "attention" in page]
        return all(check["given"] == check["expected"] for check in checks) if checks else None

    @property
    def stage(self) -> str:
        if not self.consented:
            return "withdrawn"
        if self.finished:
            return "finished"
        return "under way" if datetime.now(UTC) - self.last < ABANDONED else "silent"


def _apply(sittings: dict[str, Sitting], entry: Entry, line: int = 0) -> None:
    who, time = entry["participant"], datetime.fromisoformat(entry["time"])
    if entry["event"] == "start":
        about = {name: entry[name] for name in ["survey", "list", "language", "account"]}
        sittings[who] = Sitting(line, **about, began=time, last=time)
    sitting = sittings.get(who)
    if not sitting:  # the researcher deleted the line with this person's id
        return
    sitting.last = time
    if entry["event"] in ("answer", "finish"):
        sitting.wordings |= {entry.get("wording", "")}
    if entry["event"] == "answer":
        sitting.pages = sitting.pages | {entry["page"]: entry | {"line": line}}
    elif entry["event"] == "consent":
        sitting.consented = entry["given"]
    elif entry["event"] == "finish":
        sitting.finished, sitting.age, sitting.gender = True, entry["age"], entry["gender"]
        sitting.about = entry.get("about", {})
        sitting.seconds = (time - sitting.began).total_seconds()


def read_sittings(path: Path) -> dict[str, Sitting]:
    """The sittings in a log, by the random name that each one's browser chose."""
    sittings: dict[str, Sitting] = {}
    for line, entry in read_entries(path, FORMAT):
        try:
            _apply(sittings, entry, line)
        except (KeyError, ValueError):
            raise StudyError(
                f"{path.name}, line {line}, is not part of a log of `ironylab collect`."
            ) from None
    return sittings


def wording_of_each(sittings: dict[str, Sitting]) -> dict[str, str]:
    """The wording that each person saw, or several joined by "+" if it changed while they sat.

    An older questionnaire has no name for its wording until that is changed.
    """
    named = {}
    for who, sitting in sittings.items():
        names = [name or f"{sitting.language}-unrecorded" for name in sitting.wordings]
        named[who] = "+".join(sorted(names))
    return named


def erase(path: Path, name: str) -> int:
    """Erase the sittings with this id, or this random name, and say how many there were."""
    theirs = {
        who
        for who, sitting in read_sittings(path).items()
        if name and name.casefold() in (who, sitting.account.casefold())
    }
    if not theirs:
        raise StudyError(f"{path} has nobody with the id '{name}'; nothing was erased.")
    remove_entries(path, "participant", theirs)
    return len(theirs)


class Store:
    def __init__(self, path: Path, survey: Questionnaire) -> None:
        self.path, self.survey, self.sittings = path, survey, read_sittings(path)
        self.withdrawals = 0  # since the server started: the log keeps no trace of them
        self.unknown: set[str] = set()  # browsers that went on with a sitting that is not here
        self._joined: dict[str, str] = {}  # a second browser → the sitting that it goes on with
        self._lock = threading.Lock()
        if any(sitting.survey != survey["id"] for sitting in self.sittings.values()):
            raise StudyError(
                f"{path} holds answers to another questionnaire; name another folder with --out."
            )

    def snapshot(self) -> list[Sitting]:
        """The sittings as they stand, safe to read while answers arrive."""
        with self._lock:
            return [copy.copy(sitting) for sitting in self.sittings.values()]

    def handle(self, event: str, request: Any) -> dict[str, Any]:
        """Record an event unless it is known already, and say how far the participant has come.

        To someone who has not started, `resume` and `withdraw` say nothing and record nothing.
        A page's first answers stand, and different ones are told that they came `too_late`.
        """
        browser = request.get("participant") if isinstance(request, dict) else None
        if not isinstance(browser, str) or not re.fullmatch(r"[0-9a-f]{32}", browser):
            raise Rejected("participant must be 32 hexadecimal digits")
        account = request.get("account") or ""
        if not isinstance(account, str) or not ACCOUNT.fullmatch(account):
            raise Rejected("account must be one line of at most 256 characters")
        with self._lock:
            who = self._identify(browser, account)
            if who in self.sittings and not self.sittings[who].consented:
                if event != "start":
                    return {"withdrawn": True}
                self._erase({who})
            if who not in self.sittings:
                if event in ("answer", "finish") or request.get("has_answers"):
                    self.unknown.add(browser)
                if event in ("resume", "withdraw"):
                    return {}
                if event != "start":
                    raise Unknown("this participant has not started")
                self._record("start", who, self._start(account))
            sitting = self.sittings[who]
            # Anyone who knows an id could ask this, so a finished sitting is left as it is.
            if event == "withdraw" and not sitting.finished:
                others = self._of(sitting.account)
                self._erase({who, *(name for name in others if not others[name].finished)})
                self.withdrawals += 1
                return {"withdrawn": True}
            if event in ("answer", "finish"):
                save = self._answer if event == "answer" else self._finish
                if not save(who, request):
                    return self._progress(sitting) | {"too_late": True}
            return self._progress(sitting)

    def _of(self, account: str) -> dict[str, Sitting]:
        return {
            who: sitting
            for who, sitting in self.sittings.items()
            if account and sitting.account.casefold() == account.casefold()
        }

    def _identify(self, browser: str, account: str) -> str:
        """An id names one person in every browser. Of several sittings, the furthest counts."""
        if browser not in self.sittings:
            own = self._of(account).items()
            ranked = [(s.finished, len(s.pages), who) for who, s in own if s.consented]
            if ranked:
                self._joined[browser] = max(ranked)[-1]
        return self._joined.get(browser, browser)

    def _record(self, event: str, who: str, fields: Entry) -> None:
        entry = {"event": event, "participant": who, **fields}
        _apply(self.sittings, append_entry(self.path, FORMAT, entry))

    def _erase(self, names: set[str]) -> None:
        remove_entries(self.path, "participant", names)
        self.sittings = {who: s for who, s in self.sittings.items() if who not in names}
        self._joined = {browser: who for browser, who in self._joined.items() if who not in names}

    def _progress(self, sitting: Sitting) -> dict[str, Any]:
        told = {"list": sitting.list, "done": sorted(sitting.pages), "finished": sitting.finished}
        if sitting.finished and self.survey.get("ending"):
            return told | {"ending": self.survey["ending"]}
        return told

    def _start(self, account: str) -> Entry:
        dealt = Counter(
            s.list for s in self.sittings.values() if s.stage in ("finished", "under way")
        )
        emptiest = min(self.survey["lists"], key=lambda number: dealt[number])
        return {
            "list": emptiest,
            "account": account,
            "language": self.survey["language"],
            "survey": self.survey["id"],
        }

    def _answer(self, who: str, request: Entry) -> bool:
        """Save a page unless it is saved already, and say whether the log has these answers."""
        sitting, given = self.sittings[who], request.get("values")
        pages = self.survey["lists"][sitting.list]
        page = next((page for page in pages if page["code"] == request.get("page")), None)
        if page is None:
            raise Rejected("that page is not in this participant's list")
        if not isinstance(given, list) or len(given) != len(page["rows"]):
            raise Rejected(f"values must be a list of {len(page['rows'])}")
        fields = {
            "page": page["code"],
            "story": page["story"],
            "condition": page["condition"],
            "ratings": {},
        }
        for row, value in zip(page["rows"], given, strict=True):
            scale = scale_of(self.survey, row)
            low, high = scale["points"][0]["value"], scale["points"][-1]["value"]
            fine = scale.get("step", 1) < 1
            if type(value) not in (int, float if fine else int) or not low <= value <= high:
                kind = "number" if fine else "whole number"
                raise Rejected(f"the value for {row['code']} must be a {kind} from {low} to {high}")
            if "task" in row:
                fields["ratings"][row["task"]] = value
            else:
                fields["attention"] = {"expected": row["expected"], "given": value}
        if page["code"] not in sitting.pages:
            read = {"extra": page["extra"]} if "extra" in page else {TEXT_ID: text_id(page["text"])}
            self._record("answer", who, fields | read | _wording(request))
        return fields.items() <= sitting.pages[page["code"]].items()

    def _finish(self, who: str, request: Entry) -> bool:
        sitting, age, gender = self.sittings[who], request.get("age"), request.get("gender")
        if len(sitting.pages) < len(self.survey["lists"][sitting.list]):
            raise Rejected("some pages are not answered yet")
        if not (age is None or (type(age) is int and 0 < age < 130)):
            raise Rejected("age must be a whole number of years")
        if gender not in [None, *self.survey["words"]["genders"]]:
            raise Rejected("gender must be one of the choices")
        told = request["about"] if isinstance(request.get("about"), dict) else {}
        about = {}
        for asked in self.survey.get("about", []):
            about[asked["name"]] = value = told.get(asked["name"])
            is_number = type(value) in (int, float) and abs(value or 0) < 1e15
            fits = value in list(dict(asked["choices"])) if asked["choices"] else is_number
            if value is not None and not fits:
                raise Rejected(f"{asked['name']} must be one of its choices, or else a number")
        if not sitting.finished:
            fields = {"age": age, "gender": gender, "about": about}
            self._record("finish", who, fields | _wording(request))
        return (age, gender, about) == (sitting.age, sitting.gender, sitting.about)


def _wording(request: Entry) -> Entry:
    """The wording of the page that was answered, which may have been opened before a change."""
    name = request.get("wording", "")
    if not isinstance(name, str) or not WORDING_ID.fullmatch(name):
        raise Rejected("wording must be the name of the page's wording")
    return {"wording": name} if name else {}
