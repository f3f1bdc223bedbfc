"""What a cell says: a number, a point of the scale, or yes or no."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from ironylab.prose import plain
from ironylab.study import Scale

BLANK = {"", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "-", ".", "[]"}
# A link's placeholder that was never filled in, or a tool's mask, would make everyone one person.
UNFILLED = re.compile(r"(?i)[{}]|^(?:PROLIFIC_PID|BLIND|BLINDED|REDACTED|an[oó]n[iy]m[a-z]*|匿名)$")
MISSING_CODE = re.compile(r"-[789]|-?(66|77|88|9[789])\d{0,2}")  # as in -9, -99 and 999
TRUE = {"1", "1_0", "true", "t", "yes", "y", "pass", "passed", "correct", "是", "wahr", "vrai"}
TRUE |= {"真", "通过", "verdadero", "vero", "waar"}
FALSE = {"0", "0_0", "false", "f", "no", "n", "fail", "failed", "wrong", "否", "falsch", "faux"}
FALSE |= {"假", "未通过", "falso", "onwaar"}
TRUE |= {"right", "对", "正确", "ja", "oui", "sí", "sì", "finished", "ausgefüllt"}
FALSE |= {"incorrect", "不是", "错", "错误", "nein", "non", "nee", "canceled", "abgebrochen"}


def rescaled(answers: pd.DataFrame) -> pd.Series:
    """The lowest point of each answer's scale becomes 0, and the highest 1."""
    return (answers["value"] - answers["low"]) / (answers["high"] - answers["low"])


def identifier(text: str) -> str:
    """Whether or not a spreadsheet made 7 into 7.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def is_blank(text: str) -> bool:
    return text.lower() in BLANK


def _signed(text: str) -> str:
    """With plain digits, and a plain minus for any dash that stands as the sign of a number."""
    text = unicodedata.normalize("NFKC", text).lstrip("'")
    return re.sub(r"−|(?<!\w)[–‐](?=\d)", "-", text)


def number(text: str) -> float | None:
    """NaN for a blank, and None for what is no number."""
    text = _signed(text)
    if is_blank(text):
        return np.nan
    numeric = re.fullmatch(r"[+-]?(\d+([.,]\d+)?|\.\d+)([eE](\+\d\d?|-\d+))?", text)
    return float(text.replace(",", ".")) if numeric else None


def _parts(text: str) -> tuple[float | None, str]:
    """The number and the words of "7 - very likely" or "Very likely (7)"; "3 or 4" is all words."""
    text, words = _signed(text), r"\D*[^\W\d]\D*"
    before = re.fullmatch(rf"[(\[]?([+-]?\d+)(?![,\d])({words})", text)
    if before:
        return number(before[1]), before[2]
    after = re.fullmatch(rf"(?={words}\d)(\D+?)((?:(?<!\w)[+-])?(?<!\.)\d+)[)\]]?", text)
    if after:
        return number(after[2]), after[1]
    value = number(text)
    return (None, text) if value is None or np.isnan(value) else (value, "")


def numbered(text: str) -> float | None:
    """A number, alone or with its label."""
    return np.nan if is_blank(text) else _parts(text)[0]


@lru_cache(maxsize=1 << 14)
def key(text: str) -> str:
    """What two spellings of one answer share: 1 is 1.0 but not -1, and Yes is yes but A+ not A-."""
    value, words = _parts(text)
    if value is not None:
        return f"{value + 0.0!r} {plain(words)}".strip()
    signs = "".join(re.findall(r"[+<>]|-(?=\d|-*$)|^-", words)) if plain(words) else text
    return plain(words) + signs


def seconds(text: str) -> float | None:
    clock = re.fullmatch(r"(\d+):(\d\d):(\d\d)", text)
    if clock:
        return 3600.0 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3])
    grouped = re.fullmatch(r"(\d{1,3})(?:[\s'’]|([.,])(?=\d{3}(?!\2)[.,]))(\d{3}([.,]\d+)?)", text)
    if grouped:
        return number(grouped[1] + grouped[3])  # 1 200, 1,200.5 and 1.200,5
    # 1,200 and 1.200 could each be 1.2 or 1200, and the difference decides who is too fast.
    unclear = re.fullmatch(r"\d{1,2},\d{3}|\d\.\d{3}", text)
    return None if unclear else number(re.sub(r"\s*(秒|s|sec)$", "", text))


def milliseconds(text: str) -> float:
    """In seconds, from a tool's clock, whose whole numbers a spreadsheet may have grouped."""
    if re.fullmatch(r"\d{1,3}([.,\s'’]\d{3})+", text):
        text = re.sub(r"\D", "", text)
    rounded = re.fullmatch(r"\d([.,]\d{1,5})?E\+1\d", text)  # 1.77E+12 has lost the minutes
    value = None if rounded else number(text)
    return np.nan if value is None else value / 1000


def flag(text: str) -> float | None:
    if is_blank(text):
        return np.nan
    return float(plain(text) in TRUE) if plain(text) in TRUE | FALSE else None


def _proportion(text: str) -> float | None:
    """A percentage as its fraction, and yes and no as 1 and 0."""
    percent = number(text.removesuffix("%").strip()) if text.endswith("%") else None
    return flag(text) if percent is None else percent / 100


@cache
def known_scales() -> list[dict[str, int]]:
    """Common verbal scales, each from its labels to their positions, counting from 0."""
    scales = yaml.safe_load(Path(__file__).with_name("scales.yml").read_text(encoding="utf-8"))
    return [
        {plain(label): i for i, point in enumerate(scale.split(",")) for label in point.split("/")}
        for scale in scales
    ]


def scales_holding(labels: Iterable[str]) -> list[dict[str, int]]:
    wanted = set(map(plain, labels))
    return [scale for scale in known_scales() if wanted <= scale.keys()]


def _ends(labels: dict[str, int], length: int) -> dict[str, int]:
    last = max(labels.values())
    return {label: length if at else 0 for label, at in labels.items() if at in (0, last)}


class Labels:
    """A codebook's labels, under every spelling: "1 - Never" is also "1" and "never"."""

    def __init__(self, own: Mapping[str, str]) -> None:
        self.whole = {key(label): meaning for label, meaning in own.items()}
        halves: dict[str, set[str]] = {}
        for label, meaning in own.items():
            for half in _halves(label):
                halves.setdefault(half, set()).add(meaning)
        self.halves = {half: sorted(meanings) for half, meanings in halves.items()}

    def meanings(self, text: str) -> list[str]:
        """What the labels make of a text: nothing, one thing, or several that contradict."""
        if key(text) in self.whole:
            return [self.whole[key(text)]]
        found = [self.halves[half] for half in _halves(text) if half in self.halves]
        # "slightly" may stand beside both -1 and +1, and then the number decides.
        return sorted(set.intersection(*map(set, found)) or set().union(*found)) if found else []

    def apply(self, text: str) -> str:
        found = self.meanings(text)
        return found[0] if len(found) == 1 else text

    def points_of_words(self) -> dict[str, float]:
        """The words that stand for numbers."""
        points = {}
        for half, meanings in self.halves.items():
            point = numbered(meanings[0])
            if number(half) is None and point is not None and not np.isnan(point):
                points[half] = point
        return points

    def moves(self) -> dict[float, float]:
        """The numbers that stand for other numbers."""
        pairs = [(number(half), numbered(found[0])) for half, found in self.halves.items()]
        return {a: b for a, b in pairs if a is not None and b is not None and abs(a - b) > 0}


def _halves(text: str) -> list[str]:
    value, words = _parts(text)
    if value is None:
        return [key(text)]
    return [key(repr(value)), *filter(None, [plain(words)])]


def blanks(
    texts: Iterable[str], scale: Scale, own: Mapping[str, str] = {}, skip_codes: Iterable[int] = ()
) -> set[str]:
    """The texts that are no answer. A label wins over the usual blanks and the tool's own codes."""
    labels, named = Labels(own), set(map(key, scale.labels))
    skipped = {key(str(code)) for code in skip_codes if code < scale.low}

    def blank(text: str) -> bool:
        meanings = labels.meanings(text)
        if meanings:
            return all(map(is_blank, meanings))
        return key(text) not in named and (is_blank(text) or key(text) in skipped)

    return set(filter(blank, texts))


def points(texts: Iterable[str], scale: Scale, own: Mapping[str, str] = {}) -> dict[str, float]:
    """The number for each text that surely has one. `own` is a codebook's labels."""
    labels, low, high = Labels(own), scale.low, scale.high
    moves = labels.moves()
    mirrored = bool(moves) and all(a + b == low + high for a, b in moves.items())
    # Labels that reverse a scale, or move both of its ends, leave no other number as it is.
    recoded = mirrored or {low, high} <= set(moves.values())
    named = {key(label): low + i for i, label in enumerate(scale.labels)}
    stated = labels.points_of_words()
    found: dict[str, float | None] = {}
    words: dict[str, float | None] = {}
    for text in texts:
        meanings, value = labels.meanings(text), numbered(text)
        if meanings:
            found[text] = _point(meanings[0], scale) if len(meanings) == 1 else None
        elif key(text) in named:
            agreed = all(named.get(word, point) == point for word, point in stated.items())
            words[text] = named[key(text)] if agreed else None
        elif value is None:
            words[text] = _proportion(text) if (low, high) == (0, 1) else None
        elif np.isnan(value) or not recoded or (mirrored and 2 * value == low + high):
            found[text] = value
    taken = {n for n in found.values() if n is not None and not np.isnan(n)}
    turned = mirrored or (recoded and moves[min(moves)] > moves[max(moves)])
    taken = {low + high - n for n in taken} if turned else taken
    words |= _placed([t for t, point in words.items() if point is None], scale, taken, stated)
    found |= {t: low + high - n if turned else n for t, n in words.items() if n is not None}
    return {text: value for text, value in found.items() if value is not None}


def _point(text: str, scale: Scale) -> float | None:
    value = numbered(text)
    return flag(text) if value is None and (scale.low, scale.high) == (0, 1) else value


def _placed(
    words: list[str], scale: Scale, taken: set[float], stated: dict[str, float]
) -> dict[str, float | None]:
    """Bare words count only if all the known scales that hold them agree, also with `stated`."""
    length = scale.high - scale.low
    fitting = [s for s in known_scales() if max(s.values()) == length]
    if taken:  # words among numbers may label only the ends, of a scale of any length
        fitting += [_ends(s, length) for s in known_scales()]
    bare = {text: plain(text) for text in words if any(plain(text) in s for s in fitting)}
    fitting = [s for s in fitting if set(bare.values()) <= s.keys()]
    fitting = [s for s in fitting if all(s[w] + scale.low == stated[w] for w in stated.keys() & s)]
    # A point that the file writes as a number is unlikely to be written as a word as well.
    free = [s for s in fitting if taken.isdisjoint(s[w] + scale.low for w in bare.values())]
    places = {text: {s[word] for s in free or fitting} for text, word in bare.items()}
    return {text: scale.low + min(at) for text, at in places.items() if len(at) == 1}
