"""The one road from files, of people or of models, to submissions and their answers."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ironylab.arguments import as_list
from ironylab.errors import StudyError
from ironylab.files.project import locate
from ironylab.readers import covariates, extract, facts, mapping, prolific, remarks
from ironylab.readers.detect import gather
from ironylab.readers.identities import pseudonym
from ironylab.readers.mapping import Table
from ironylab.readers.submissions import LOG, Export, assemble
from ironylab.study import Study
from ironylab.survey.questionnaire import TEXT_ID, WORDING

type Paths = str | Path | Sequence[str | Path]


def read_export(
    paths: Paths,
    design: Study,
    stories: list[str],
    language: str = "en",
    task: str = "",
    codebook: str | Path = "",
    keep: Sequence[str] = (),
    same_people: bool | None = None,
    of_models: bool = False,
) -> Export:
    """Read files or folders in any known format.

    With no `stories`, any story is accepted. With `task`, every rating is of that task. A column
    in `keep` joins `people` if it has one value a person, and else `answers`. Models keep their
    names, and may answer with probabilities.
    """
    named = as_list(paths)
    if not named:
        raise StudyError("No file is named; give a file of ratings, or a folder of them.")
    files, others = gather(named)
    given = [locate(path).resolve() for path in named]
    opened, empty = mapping.open_tables(files, given, locate(codebook) if codebook else None)
    kept = covariates.plain_names(keep, design)
    tables = []
    for table in opened:
        mapping.name_abouts(table)
        mapping.leave_factors_alone(table.source, design)
        table.kept = covariates.locate_kept(kept, table.source)
        if of_models:
            mapping.as_models(table)
        tables += mapping.by_rater(table)
    covariates.refuse_absent(keep, [(table.source, table.kept) for table in opened])

    accounts = [table for table in tables if prolific.is_prolific(table.source)]
    surveys = [table for table in tables if table not in accounts]
    if not surveys:
        raise StudyError(f"{files[0].name} holds demographics only; add the survey's own export.")
    tasks = [task] if task else list(design.tasks)
    names = {"story": stories, "condition": list(design.conditions), "task": tasks}
    mapping.map_columns(surveys, design, stories, task)
    for table in surveys:
        if table.rating_lines:
            lines = table.rating_lines
            table.ratings = extract.ratings(table.source, lines, design, names, of_models)
    unread = mapping.passed_over(surveys, tasks)
    surveys = [table for table in surveys if table not in unread]

    rows = _rows(surveys, accounts, design, language)
    ratings, fillers = [], []
    for table in surveys:
        if not table.unrated:
            ratings.append(table.ratings.assign(file=table.place))
        fillers += extract.unanalysed(table.source, table.mapping, design, tasks, table.place)
    export = assemble(rows, pd.concat(ratings), fillers, design, same_people, of_models)

    aside = export.set_aside.to_numpy().tolist()
    aside += [["", "collected", "empty file", place] for place in empty]
    export.set_aside = pd.DataFrame(aside + _unmatched(accounts, rows), columns=LOG)
    export.formats = list(dict.fromkeys(t.source.format for t in tables if t not in unread))
    export.remarks += remarks.on_files(surveys, unread, empty, others)
    export.remarks += remarks.on_encodings(opened)
    if not of_models:  # their files are full of other numbers, and may lie beside people's codebook
        unused = _survey_columns(export, surveys, rows["participant"])
        export.remarks += remarks.on_columns(surveys, unused, design, tasks)
    export.remarks += remarks.on_answers(surveys, export, design)
    if accounts and export.people["withdrew"].isna().all():
        export.remarks.append(
            "No column holds the IDs of Prolific's file, so nobody's status there is known."
        )
    return export


def _rows(tables: list[Table], accounts: list[Table], design: Study, language: str) -> pd.DataFrame:
    """What each row of each table says of its person, and where it stands."""

    def about_rows(table: Table) -> pd.DataFrame:
        about = facts.of_rows(table.source, table.mapping, design.scale, language)
        return about.join(covariates.kept_cells(table.source, table.kept, about))

    known = prolific.demographics(list(map(about_rows, accounts)))
    parts = []
    for table in tables:
        source = table.source
        about = prolific.joined(about_rows(table), source, known)
        place = {
            "row": about.index,
            "line": source.line_numbers(),
            "file": table.place,
            "name": source.path.name,
            "path": str(table.file),
            "folder": str(table.file.parent),
            "unrated": table.unrated,
            "trials": source.layout == "trials",
        }
        parts.append(about.join(pd.DataFrame(place, about.index)))
    return pd.concat(parts, ignore_index=True)


def _unmatched(accounts: list[Table], rows: pd.DataFrame) -> list[list[str]]:
    lines = []
    for table in accounts:
        names = table.source.cells[table.source.roles["participant"]]
        for row, name in names[~names.str.casefold().isin(rows.get("account", []))].items():
            detail = f"{table.place}, row {row}: no answers under this Prolific ID"
            lines.append([pseudonym(name), "collected", "demographics only", detail])
    return lines


def _survey_columns(export: Export, tables: list[Table], person: pd.Series) -> list[str]:
    """Record what the other columns tell of groups and texts, and name those like ratings."""
    unused, spare = [], []
    for table in tables:
        source, scales = table.source, table.unused_scales()
        unused += scales
        spare.append(covariates.spare_cells(source, table.used_columns(), scales))
        export.texts |= source.distinct(TEXT_ID)
        export.wordings |= source.distinct(WORDING)
        for line in table.rating_lines:
            export.texts.add(line.text_fingerprint)
            export.headings += " " + source.questions.get(line.column, line.column)
    export.texts.discard("")
    export.splits = covariates.splitting(pd.concat(spare, ignore_index=True), person)
    return unused
