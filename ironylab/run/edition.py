"""Which edition of our stories a results folder is on."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ironylab.errors import StudyError, note
from ironylab.files.notebooks import read_json, record_in
from ironylab.study import EDITIONS, Study, keep_edition


def folders_edition(design: Study, values: dict[str, Any], first_step: Path) -> int | None:
    """A folder stays on the edition of its `first_step`, so that its logs go on answering.

    A new one gets the edition that its people read.
    """
    asked = values.get("edition")
    made_with = _made_with(record_in(read_json(first_step)))
    if made_with:
        return keep_edition(Path(values["out"]), made_with, asked, design.edition)
    if asked or not values.get("humans"):
        return design.edition
    from ironylab.readers.editions import edition_read  # late: it brings pandas

    theirs = None
    with suppress(StudyError):  # step 03 says what is wrong with the files
        theirs = edition_read(values["humans"], design, values.get("codebook", ""))
    if theirs and theirs != design.edition:
        note(f"Your people read edition {theirs} of the stories, so this run uses it.")
    elif not theirs and design.edition != 1:
        note(
            f"The models read edition {design.edition} of the stories. If your people's "
            "questionnaire was made with edition 1, run again with --edition 1 and another --out."
        )
    return theirs or design.edition


def _made_with(record: dict[str, Any]) -> int | None:
    if "edition" in record:
        return record["edition"]
    # The records of earlier versions name only the file of stories that was read.
    read = record.get("inputs", {})
    return next((number for number, file in EDITIONS.items() if file.as_posix() in read), None)
