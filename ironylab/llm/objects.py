"""The JSON objects in a reply's text, and which of them is the answer.

Loose JSON is read as JSON5 and is never repaired: a repair turns `1 - 0.8` or `1%` into 1.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import json5

CUT_OFF, UNREADABLE, CONFLICT = "cut off", "unreadable JSON", "answers that differ"

# Each respelling keeps the length, so that a place in one text is the same place in the other.
_ASCII = str.maketrans("“”‘’：，｛｝\u3000", "\"\"'':,{} ")
_PYTHON = {"True": "true", "False": "false", "None": "null", "# ": "//"}
_OPENING = re.compile(r"""\{(?=\s*(["'/#]|\w+\s*:))""")
_PIECE = re.compile(r'"[^"\n]*"|//.*|/\*.*?\*/|[^{}"/]+|[\s\S]')  # a brace is a piece of its own
_FIELD = re.compile(r"""(\w[\w-]*)\s*["']?\s*:\s*([^,{}\n]*)""")
_STATED = re.compile(r"""[\s"'*~]*([-−+.]*\d|(true|false|yes|no)\b(?!\s*([/|]|or))|[是否不])""")
_FINAL = re.compile(
    r"((?<![a-z])(final|corrected|correction|revised|updated)"
    r"([ _](answer|json|output|result|rating|estimate|version|is|are|in|as)s?)*"
    r"|(最终|更正|修正)\w{0,4})\W*(json\s*)?$"
)
_TENTATIVE = re.compile(r"\b(if|not|would|guess|draft|perhaps|maybe|example)\b|如果|也许|草稿")
_SECOND_THOUGHT = re.compile(r"\b(actually|wait|correction|should be|i meant?)\b|更正|应该是")


class Fields(list[tuple[str, Any]]):
    """An object's names and values in order, with any name that it repeats."""


class Found(NamedTuple):
    fields: Fields
    lead: str  # the words before it, or its name in the object around it
    end: int
    fault: str = ""  # why its values cannot be trusted

    @property
    def tentative(self) -> bool:
        """Whether the sentence that leads up to it makes it a guess or a supposition."""
        return bool(_TENTATIVE.search(re.split(r"[.!?]\s|。", self.lead.lower())[-1]))

    @property
    def final(self) -> bool:
        return bool(_FINAL.search(self.lead[-80:].lower())) and not self.tentative


def objects(text: str, keys: Collection[str] | None) -> list[Found]:
    """The objects that hold one of the keys (None: any key), less those inside such an object."""
    loose = re.sub("|".join(_PYTHON), lambda word: _PYTHON[word[0]], text)
    plain = loose.translate(_ASCII)
    found: list[Found] = []
    place = 0
    for opening in _OPENING.finditer(plain):
        start = opening.start()
        if start < place:
            continue
        lead = text[place:start]
        decoded = _decode(text, start, loose, plain)
        if decoded:
            value, place = decoded
            found += _outermost(value, lead, place, keys)
            continue
        broken = _broken(plain, start, lead)
        if broken.fault == CUT_OFF or _holds(broken.fields, keys):
            found.append(broken)
            place = broken.end
    return found


def _decode(text: str, start: int, *respelled: str) -> tuple[Fields, int] | None:
    how: dict[str, Any] = {"strict": False, "object_pairs_hook": _fields}
    with suppress(ValueError, RecursionError):  # the same result as below, and far sooner
        return json.JSONDecoder(**how).raw_decode(text, start)
    for spelling in dict.fromkeys(respelled):
        with suppress(RecursionError):
            value, error, end = json5.parse(spelling, start=start, consume_trailing=False, **how)
            if not error and isinstance(value, Fields):
                return value, end
    return None


def _fields(pairs: Any) -> Fields:
    return Fields((name.strip().lower(), value) for name, value in pairs)


def _holds(fields: Fields, keys: Collection[str] | None) -> bool:
    return keys is None or any(name in keys for name, _ in fields)


def _outermost(value: Any, lead: str, end: int, keys: Collection[str] | None) -> Iterator[Found]:
    if isinstance(value, Fields) and _holds(value, keys):
        yield Found(value, lead, end)
    elif isinstance(value, list):
        for each in value:
            name, inner = each if isinstance(value, Fields) else ("", each)
            yield from _outermost(inner, name, end, keys)


def _broken(text: str, start: int, lead: str) -> Found:
    """What looks like an object and is none. It still counts as a rival to the other answers."""
    depth, own = 0, ""
    for piece in _PIECE.finditer(text, start):
        depth += (piece[0] == "{") - (piece[0] == "}")
        if not depth:
            return Found(_fields(_FIELD.findall(own)), lead, piece.end(), UNREADABLE)
        if depth == 1:
            own += piece[0]
    return Found(Fields(), lead, len(text), CUT_OFF)


def choose(found: list[Found], text: str, keys: Collection[str] | None) -> Fields | str:
    """The fields of the answer, or why none of these objects can be taken for it."""
    if found[-1].fault == CUT_OFF:
        return CUT_OFF
    # Only the reply's own word makes a draft of what came before.
    rivals = found[next((n for n, each in enumerate(found) if each.final), 0) :]
    # A remark may quote one field again, and a template states no value: neither is an answer.
    stated = [_stated(each.fields, keys) for each in rivals]
    most = max(map(len, stated))
    whole = [n for n, said in enumerate(stated) if 2 * len(said) > most or not most]
    faults = [rivals[n].fault for n in whole if rivals[n].fault]
    if faults:
        return faults[0]
    agreed: dict[str, Any] = {}
    for n in whole:
        for key, value in stated[n].items():
            if agreed.setdefault(key, value) != value:
                return CONFLICT
    if _taken_back(agreed, text[rivals[whole[-1]].end :].lower()):
        return CONFLICT
    return Fields(field for n in whole for field in rivals[n].fields)


def _taken_back(answer: dict[str, Any], after: str) -> bool:
    """Whether the words after an answer give one of its keys another number."""
    if not _SECOND_THOUGHT.search(after):
        after = re.sub(r"\{[^{}]*\}", "", after)
    again = r"""\b([\w-]++)["'*`\s]*+(?:[:=：]|is|should be)[\s*"]*+(\d*\.?\d++)(?![\d.]*%)"""
    return any(
        type(answer.get(key)) in (int, float) and answer[key] != float(number)
        for key, number in re.findall(again, after)
    )


def _stated(fields: Fields, keys: Collection[str] | None) -> dict[str, Any]:
    wanted = [(name, value) for name, value in fields if keys is None or name in keys]
    return {name: value for name, value in wanted if _STATED.match(str(value).lower())}
