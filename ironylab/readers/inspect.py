"""`ironylab inspect`: what is in a file, and a codebook to complete."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.tables import write_table
from ironylab.prose import count, listing, plain
from ironylab.ratings import ITEM
from ironylab.readers import values
from ironylab.readers.codebook import COLUMNS, Entry
from ironylab.readers.detect import Empty, gather, open_parts
from ironylab.readers.prolific import is_prolific
from ironylab.readers.source import Source
from ironylab.study import MOST_POINTS
from ironylab.survey.questionnaire import TEXT_ID, WORDING

ANSWER = re.compile(r"response|rating|answer|value|slider|\.keys$", re.I)
FOUND = ["column", "where", "scale", "answers", "question", "labels"]

type Place = tuple[str, str]  # a column, and which of its rows


def _candidates(source: Source, used: Collection[str]) -> dict[Place, pd.Series]:
    if is_prolific(source):
        return {}
    cells, events = source.cells, source.events
    if events:
        chosen = cells[Entry(events.answer, where=events.where).rows(source)]
        each = chosen[events.answer].groupby(chosen[events.element])
        found = {(events.answer, events.of(name)): own for name, own in each if name}
        return {place: own for place, own in found.items() if place[1] not in used}
    taken = {*source.known_columns(), *map(source.find, ITEM), TEXT_ID, WORDING}
    columns = [column for column in cells if column not in taken]
    if source.layout != "wide":  # the other columns describe the trial
        columns = [column for column in columns if ANSWER.search(column)] or columns
    return {(column, ""): cells[column] for column in columns if column not in used}


def rating_columns(source: Source, used: Collection[str] = ()) -> pd.DataFrame:
    """The columns that look like rating scales, with what they were seen to hold."""
    answers = _candidates(source, used)
    stems = Counter(_stem(column) for column in source.cells)
    seen, asked, pooled = {}, {}, set()
    for place, cells in answers.items():
        column, where = place
        seen[place] = sorted(text for text in cells.unique() if not values.is_blank(text))
        asked[place] = bool(where or ANSWER.search(column)) or stems[_stem(column)] > 2
        if asked[place]:
            pooled.update(seen[place])
    codes, real = {}, {}
    for place, texts in seen.items():
        codes[place] = _missing_codes(texts, pooled, source)
        real[place] = [text for text in texts if text not in codes[place]]
    shared = Counter(text for texts in real.values() for text in texts)
    if source.layout == "wide":  # a label is known by turning up in other columns too
        others = source.cells.columns.intersection(list(used)) if shared else []
        shared.update(t for column in others for t in source.cells[column].unique() if t in shared)
    rows = []
    for (column, where), texts in real.items():
        named, given = asked[column, where], int(answers[column, where].isin(texts).sum())
        if source.layout == "wide":  # what each person wrote only once may be their name
            labels = any(shared[text] > 1 for text in texts) or (named and given >= 2 * len(texts))
        else:  # everyone may have agreed; but in a table of trials, so does many a setting
            labels = named or len(texts) > 1
        scale = _numbers(texts, named) or _words(texts, labels)
        if scale:
            missing = "|".join(f"{text}=NA" for text in codes[column, where])
            rows.append((column, where, scale, given, source.questions.get(column, ""), missing))
    return pd.DataFrame(rows, columns=FOUND)


def place_name(column: str, where: str) -> str:
    return f"{column} where {where}" if where else column


def _stem(column: str) -> str:
    """What the questions of one block share: Q3_1 and Q3_2, or cake_irony and exam_irony."""
    if re.search(r"\d$", column):
        return re.sub(r"\d+", "#", column)
    return plain(column).split("_")[-1]


def _missing_codes(texts: list[str], pooled: set[str], source: Source) -> list[str]:
    """Numbers such as -9 and 99, if they stand apart from the answers here and in like columns."""
    usual = [t for t in texts if _is_code(t, source)]
    if not usual:
        return []
    others = [values.number(t) for t in pooled.union(texts) if not _is_code(t, source)]
    numbers = [n for n in others if n is not None]
    high = 100 if any(MOST_POINTS < n <= 100 for n in numbers) else MOST_POINTS
    return [text for text in usual if not min(numbers, default=1) - 1 <= float(text) <= high]


def _is_code(text: str, source: Source) -> bool:
    whole = text.removesuffix(".0")
    return bool(values.MISSING_CODE.fullmatch(whole)) or whole in map(str, source.skip_codes)


def _numbers(texts: list[str], asked: bool) -> str:
    numbers = [n for n in map(values.numbered, texts) if n is not None]
    if not texts or len(numbers) < len(texts):
        return ""
    steps = all(n.is_integer() and abs(n) <= MOST_POINTS for n in numbers)
    slider = asked and min(numbers) >= 0 and max(numbers) <= 100
    return f"{min(numbers):g} to {max(numbers):g}" if steps or slider else ""


def _words(texts: list[str], likely: bool) -> str:
    if not texts or len(texts) > MOST_POINTS or None not in map(values.number, texts):
        return ""
    scales = values.scales_holding(texts)
    if scales:
        lengths = " or ".join(map(str, sorted({max(scale.values()) + 1 for scale in scales})))
        return f"{lengths} labels: " + " < ".join(sorted(texts, key=lambda t: scales[0][plain(t)]))
    if likely and max(map(len, texts)) <= 40:
        return "labels in an unknown order: " + ", ".join(texts)
    return ""


def describe(path: str) -> tuple[list[str], pd.DataFrame]:
    """Lines that describe a file or folder, and a draft of its codebook."""
    files = gather([path])[0]
    parts = [part for file in files for part in open_parts(file, files)]
    empty = [part.why for part in parts if isinstance(part, Empty)]
    sources = [part for part in parts if isinstance(part, Source)]
    if not sources:
        raise empty[0]
    lines = [f"format: {', '.join(dict.fromkeys(source.format for source in sources))}"]
    if len(files) > 1:
        lines.append(f"files: {len(files)}")
    if len(parts) > len(files):
        lines.append(f"sheets or parts: {len(parts)}")
    if empty:
        lines.append(f"empty: {len(empty)}")
    encodings = dict.fromkeys(source.encoding for source in sources if source.encoding)
    if encodings:
        lines.append(f"encoding: {listing(encodings)} (not Unicode, so check the letters)")
    scales = [rating_columns(source) for source in sources]
    surveys = []
    for source, own in zip(sources, scales, strict=True):
        is_no_survey = is_prolific(source) or (source.part and source.unclear)
        if len(own) or not is_no_survey:
            surveys.append(source)
    surveys = surveys or sources
    lines += _respondents(surveys)
    found = pd.concat(scales).groupby(["column", "where"], sort=False, as_index=False)
    found = found.agg(
        scale=("scale", _widest),
        answers=("answers", "sum"),
        question=("question", "first"),
        labels=("labels", _all_labels),
    )
    lines.append(f"rating columns: {len(found)}")
    for row in found.itertuples():
        name = " ".join(place_name(row.column, row.where).split())
        codes = row.labels.replace("=NA", "").replace("|", ", ")
        codes = f"; likely missing: {codes}" if codes else ""
        lines.append(f"  {name}: {row.scale} ({count(row.answers, 'answer')}{codes})")
    rest = [c for s in surveys if not is_prolific(s) for c in _others(s, set(found["column"]))]
    if rest:
        lines.append(f"other columns: {listing(dict.fromkeys(rest), 20)}")
    for tool, what in [("jsPsych", "Likert and button plugins"), ("PCIbex", "sliders")]:
        if any(s.from_zero is not None and s.from_zero.any() for s in surveys if tool in s.format):
            lines.append(f"{tool}'s {what} count from 0; that is allowed for.")
    own = {part: f"{{{surveys[0].find(part)}}}" for part in ITEM if surveys[0].find(part)}
    draft = found.assign(role="rating", **own).reindex(columns=[*COLUMNS, "scale", "question"])
    return lines, draft.fillna("").astype(str)


def _others(source: Source, ratings: set[str]) -> Iterator[str]:
    known = source.known_columns() | ratings
    return (" ".join(column.split())[:40] for column in source.cells if column not in known)


def _all_labels(labels: pd.Series) -> str:
    each = "|".join(labels).split("|")
    return "|".join(sorted(set(each) - {""}))


def _widest(scales: pd.Series) -> str:
    """What several files' column holds."""
    ends = scales.str.extract(r"^(-?[\d.]+) to (-?[\d.]+)$").astype(float)
    if ends.isna().to_numpy().any():
        return max(scales, key=len)
    return f"{ends[0].min():g} to {ends[1].max():g}"


def _respondents(sources: list[Source]) -> Iterator[str]:
    if any(source.unclear or "participant" not in source.roles for source in sources):
        rows = count(sum(len(source.cells) for source in sources), "row")
        yield f"respondents: unclear, since no column is known to name them ({rows})"
        yield "  unless each row is a person, give a column the role participant in the codebook"
        return
    yield f"respondents: {pd.concat(source.respondents() for source in sources).nunique()}"
    for role, value, label in [
        ("finished", 0, "unfinished"),
        ("preview", 1, "previews or tests"),
        ("withdrew", 1, "returned, timed out or withdrawn"),
        ("screened_out", 1, "screened out"),
        ("rejected", 1, "rejected"),
    ]:
        marked = set()
        for source in sources:
            if role in source.roles:
                flags = source.cells[source.roles[role]].map(values.flag)
                marked.update(source.respondents()[flags == value])
        if marked:
            yield f"  of which {label}: {len(marked)}"


def write_draft(draft: pd.DataFrame, path: Path) -> None:
    if path.exists():
        raise StudyError(f"{path} exists already; name another file for the codebook.")
    write_table(draft, path, for_excel=True)
