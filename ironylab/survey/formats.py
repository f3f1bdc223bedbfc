"""A questionnaire as a Qualtrics import file, as text to paste, and as a web page."""

import html
import itertools
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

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


class Question(NamedTuple):
    """A question that stands alone, as the two text formats ask it."""

    code: str
    text: str
    choices: dict[int, str]  # by the number that an export gives; with none, a number is typed
    hint: str = ""  # what the ends mean, where a box stands for a slider


def row_question(survey: Questionnaire, row: dict[str, Any]) -> Question:
    scale = scale_of(survey, row)
    if "step" in scale:
        return Question(row["code"], row["text"], {}, f" ({key_to(scale)})")
    return Question(row["code"], row["text"], point_labels(scale))


def personal_questions(survey: Questionnaire) -> list[Question]:
    """Age, gender, and then the design's own questions about the person."""
    words = all_words(survey)
    questions = [
        Question("D1_age", words["age"], {}),
        Question("D2_gender", words["gender"], dict(enumerate(words["genders"].values(), 1))),
    ]
    for about in survey["about"]:
        questions.append(Question(f"A1_{about['name']}", about["text"], coded_choices(about)))
    return questions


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
    lines = ["[[AdvancedFormat]]", "", "[[ED:PROLIFIC_PID]]"]

    def mark(tag: str) -> None:
        lines.extend(["", f"[[{tag}]]"])

    def show(kind: str, code: str, text: str) -> None:
        mark(f"Question:{kind}")
        lines.extend([f"[[ID:{code}]]", qualtrics_html(text)])

    def offer(kind: str, texts: dict[int, str]) -> None:
        lines.append(f"[[Advanced{kind}s]]")
        for value, text in texts.items():
            lines.extend([f"[[{kind}:{value}]]", qualtrics_html(text)])

    def ask(code: str, text: str, choices: dict[int, str], hint: str = "") -> None:
        show("MC:SingleAnswer:Vertical" if choices else "TE:SingleLine", code, text + hint)
        if choices:
            offer("Choice", choices)

    if "wording" in survey:
        lines.append(f"[[ED:{WORDING}:{survey['wording']}]]")
    mark("Block:Consent")
    choices = {1: f"1 - {words['agree']}", 2: f"2 - {words['decline']}"}
    ask("C1_consent", f"{words['consent']}\n\n{words['consent_question']}", choices)
    mark("PageBreak")
    show("DB", "instructions", words["instructions"])
    for number, pages in survey["lists"].items():
        mark(f"Block:List {number}")
        for page in pages:
            text = f"{words['practice']}\n{page['text']}" if is_practice(page) else page["text"]
            shared = matrix_scale(survey, page)
            show("Matrix" if shared else "DB", page["code"], with_gaps(text))
            if shared:
                offer("Choice", {k: row["text"] for k, row in enumerate(page["rows"], 1)})
                offer("Answer", point_labels(shared))
            else:
                for row in page["rows"]:
                    ask(*row_question(survey, row))
            if page is not pages[-1]:
                mark("PageBreak")
    mark("Block:About you")
    for question in personal_questions(survey):
        ask(*question)
    code = survey.get("ending", {}).get("completion_code")
    if code:
        show("DB", "completion", f"{words['copy_code']}\n\n{code}")
    return "\n".join(lines) + "\n"


def plain_text(survey: Questionnaire, number: str) -> str:
    """One list for Wenjuanxing's text import. Bracketed codes tie the export to the codebook.

    That importer takes one line as a question's title, splits choices at spaces, and starts a new
    question after an empty line or at a number. Each line of a story is a paragraph of its own, so
    that a line break shows as a gap.
    """
    words = all_words(survey)
    numbers = itertools.count(1)
    blocks = [words["title"]]

    def paragraph(text: str) -> None:
        text = re.sub(r"\s*\n\s*(?=\d)", " ", text.strip())
        first, *rest = re.split(r"\s*\n\s*", text)
        blocks.append("\n".join([f"{first}[段落说明]", *rest]))

    def numbered(title: str, kind: str, lines: list[str]) -> None:
        blocks.append("\n".join(map(_one_line, [f"{next(numbers)}. {title}[{kind}]", *lines])))

    def ask(code: str, text: str, choices: dict[int, str], hint: str = "") -> None:
        options = [choice.replace(" ", NO_BREAK) for choice in choices.values()]
        numbered(f"{text} ({code}){hint}", "单选题" if choices else "填空题", options)

    paragraph(words["consent"])
    ask("C1_consent", words["consent_question"], {1: words["agree"], 2: words["decline"]})
    blocks.append(PAGE_BREAK)
    paragraph(words["instructions"])
    for page in survey["lists"][number]:
        blocks.append(PAGE_BREAK)
        heading = words["practice"] if is_practice(page) else ""
        for line in filter(str.strip, [heading, *page["text"].split("\n")]):
            paragraph(line)
        shared = matrix_scale(survey, page)
        if shared:
            points = " ".join(map(str, point_labels(shared)))
            rows = [f"{row['text']} ({row['code']})" for row in page["rows"]]
            numbered(f"({key_to(shared)})", "矩阵量表题", [points, *rows])
        else:
            for row in page["rows"]:
                ask(*row_question(survey, row))
    blocks.append(PAGE_BREAK)
    for question in personal_questions(survey):
        ask(*question)
    code = survey.get("ending", {}).get("completion_code")
    if code:
        paragraph(f"{words['copy_code']}\n{code}")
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
