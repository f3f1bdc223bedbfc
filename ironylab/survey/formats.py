"""A questionnaire as a Qualtrics import file, as text to paste, and as a web page."""

import html
import itertools
import json
import re
from collections.abc import Iterable
from pathlib import Path

from ironylab.survey.questionnaire import (
    RIGHT_TO_LEFT,
    WORDING,
    Page,
    Questionnaire,
    Shown,
    all_words,
    coded_choices,
    is_practice,
    scale_of,
    texts_by_code,
)

NO_BREAK, PAGE_BREAK = "\N{NO-BREAK SPACE}", "[分页栏]"


def point_labels(scale: Shown) -> dict[int, str]:
    """Labels begin with their number, so that an export of labels reads like one of numbers."""
    return {p["value"]: f"{p['value']} - {p['label']}".removesuffix(" - ") for p in scale["points"]}


def key_to(scale: Shown) -> str:
    return "; ".join(f"{p['value']} = {p['label']}" for p in scale["points"] if p["label"])


def matrix_scale(survey: Questionnaire, page: Page) -> Shown | None:
    """The buttons that all of a page's rows share. Without them, each row is a question."""
    first, *others = (scale_of(survey, row) for row in page["rows"])
    return first if "step" not in first and all(scale == first for scale in others) else None


def qualtrics_html(text: str) -> str:
    """Qualtrics would read HTML, [[tags]] and ${piped text}."""
    escaped = html.escape(text, quote=False).replace("\n", "<br>")
    return re.sub(r"[\[\]$]", lambda m: f"&#{ord(m[0])};", escaped)


def with_gaps(text: str) -> str:
    """A story's line break gets a gap, or it could not be told from a line that merely wraps."""
    return text.replace("\n", "\n\n")


def qualtrics(survey: Questionnaire) -> str:
    """Qualtrics' Advanced TXT format: a block for each list, and a page for each story."""
    words = all_words(survey)

    def question(kind: str, code: str, text: str) -> list[str]:
        return ["", f"[[Question:{kind}]]", f"[[ID:{code}]]", qualtrics_html(text)]

    def options(kind: str, texts: dict[int, str]) -> list[str]:
        each = [
            line
            for value, text in texts.items()
            for line in (f"[[{kind}:{value}]]", qualtrics_html(text))
        ]
        return [f"[[Advanced{kind}s]]", *each]

    lines = ["[[AdvancedFormat]]", "", "[[ED:PROLIFIC_PID]]"]
    if "wording" in survey:
        lines += [f"[[ED:{WORDING}:{survey['wording']}]]"]
    lines += ["", "[[Block:Consent]]"]
    lines += question(
        "MC:SingleAnswer:Vertical",
        "C1_consent",
        f"{words['consent']}\n\n{words['consent_question']}",
    )
    lines += options("Choice", {1: f"1 - {words['agree']}", 2: f"2 - {words['decline']}"})
    lines += ["", "[[PageBreak]]", *question("DB", "instructions", words["instructions"])]
    for number, pages in survey["lists"].items():
        lines += ["", f"[[Block:List {number}]]"]
        for page in pages:
            text = f"{words['practice']}\n{page['text']}" if is_practice(page) else page["text"]
            if shared := matrix_scale(survey, page):
                lines += question("Matrix", page["code"], with_gaps(text))
                lines += options("Choice", {k: r["text"] for k, r in enumerate(page["rows"], 1)})
                lines += options("Answer", point_labels(shared))
            else:
                lines += question("DB", page["code"], with_gaps(text))
                for row in page["rows"]:
                    if "step" in (scale := scale_of(survey, row)):  # the format has no slider
                        asked = f"{row['text']} ({key_to(scale)})"
                        lines += question("TE:SingleLine", row["code"], asked)
                    else:
                        lines += question("MC:SingleAnswer:Vertical", row["code"], row["text"])
                        lines += options("Choice", point_labels(scale))
            if page is not pages[-1]:
                lines += ["", "[[PageBreak]]"]
    lines += ["", "[[Block:About you]]", *question("TE:SingleLine", "D1_age", words["age"])]
    lines += question("MC:SingleAnswer:Vertical", "D2_gender", words["gender"])
    lines += options("Choice", dict(enumerate(words["genders"].values(), 1)))
    for about in survey["about"]:
        choices = coded_choices(about)
        kind = "MC:SingleAnswer:Vertical" if choices else "TE:SingleLine"
        lines += question(kind, f"A1_{about['name']}", about["text"])
        lines += options("Choice", choices) if choices else []
    if code := survey.get("ending", {}).get("completion_code"):
        lines += question("DB", "completion", f"{words['copy_code']}\n\n{code}")
    return "\n".join(lines) + "\n"


def plain_text(survey: Questionnaire, number: str) -> str:
    """One list for Wenjuanxing's text import. Bracketed codes tie the export to the codebook.

    That importer takes one line as a question's title, splits choices at spaces, and starts a new
    question after an empty line or at a number. Each line of a story is a paragraph of its own, so
    that a line break shows as a gap.
    """
    words, numbers = all_words(survey), itertools.count(1)

    def paragraph(text: str) -> str:
        first, *rest = re.split(r"\s*\n\s*", re.sub(r"\s*\n\s*(?=\d)", " ", text.strip()))
        return "\n".join([f"{first}[段落说明]", *rest])

    def question(title: str, kind: str, lines: Iterable[str] = ()) -> str:
        return "\n".join(map(_one_line, [f"{next(numbers)}. {title}[{kind}]", *lines]))

    def choice(title: str, options: Iterable[str]) -> str:
        return question(title, "单选题", [text.replace(" ", NO_BREAK) for text in options])

    blocks = [words["title"], paragraph(words["consent"])]
    blocks += [
        choice(f"{words['consent_question']} (C1_consent)", [words["agree"], words["decline"]])
    ]
    blocks += [PAGE_BREAK, paragraph(words["instructions"])]
    for page in survey["lists"][number]:
        lines = [words["practice"] if is_practice(page) else "", *page["text"].split("\n")]
        blocks += [PAGE_BREAK, *map(paragraph, filter(str.strip, lines))]
        rows = {f"{row['text']} ({row['code']})": scale_of(survey, row) for row in page["rows"]}
        if shared := matrix_scale(survey, page):
            points = " ".join(map(str, point_labels(shared)))
            blocks += [question(f"({key_to(shared)})", "矩阵量表题", [points, *rows])]
            continue
        for row, scale in rows.items():
            typed = question(f"{row} ({key_to(scale)})", "填空题") if "step" in scale else ""
            blocks += [typed or choice(row, point_labels(scale).values())]
    blocks += [PAGE_BREAK, question(f"{words['age']} (D1_age)", "填空题")]
    blocks += [choice(f"{words['gender']} (D2_gender)", words["genders"].values())]
    for about in survey["about"]:
        title, choices = f"{about['text']} (A1_{about['name']})", dict(about["choices"])
        blocks += [choice(title, choices.values()) if choices else question(title, "填空题")]
    if code := survey.get("ending", {}).get("completion_code"):
        blocks += [paragraph(f"{words['copy_code']}\n{code}")]
    return "\n\n".join(blocks) + "\n"


def _one_line(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", text)


def web_page(survey: Questionnaire, served: bool = False) -> str:
    folder = Path(__file__).parent
    ending = survey.get("ending", {})
    if served:  # the server gives out the completion code and address, to those who finish
        ending = {"decline_url": ending.get("decline_url")}
    page = survey | {"words": all_words(survey), "ending": ending, "served": served}
    page["direction"] = "rtl" if survey["language"] in RIGHT_TO_LEFT else "ltr"
    page["texts"] = {} if served else texts_by_code(survey)
    data = json.dumps(page, ensure_ascii=False).replace("<", "\\u003c")
    parts = [(folder / name).read_text(encoding="utf-8") for name in ["sitting.js", "survey.js"]]
    script = "\n".join([f"const survey = {data};", *parts])
    return (folder / "survey.html").read_text(encoding="utf-8").replace("/* script */", script)
