"""A questionnaire as a Qualtrics survey file (QSF), which holds the logic that TXT cannot.

Qualtrics publishes no specification. The keys are those of files that it exported.
"""

import hashlib
import json
import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ironylab.survey.formats import matrix_scale, point_labels, qualtrics_html, with_gaps
from ironylab.survey.questionnaire import (
    RIGHT_TO_LEFT,
    WORDING,
    Questionnaire,
    all_words,
    coded_choices,
    is_practice,
    scale_of,
)

type Part = dict[str, Any]

# The settings that are the same in every survey. Its dates are too, so that reruns are equal.
FIXED = json.loads(Path(__file__).with_suffix(".json").read_bytes())
FORCED = {"ForceResponse": "ON", "ForceResponseType": "ON", "Type": "None"}
OPTIONAL = FORCED | {"ForceResponse": "OFF"}
NUMBER = OPTIONAL | {"Type": "ContentType", "ContentType": "ValidNumber"}
YEARS = NUMBER | {"ValidNumber": {"Min": "1", "Max": "129", "NumDecimals": "0"}}
USE_TEXT = {"QuestionDescriptionOption": "UseText"}
LANGUAGES = {"zh": "ZH-S", "ar": "AR", "fa": "FA", "he": "HE", "ur": "UR"}  # of its own messages


class _Parts:
    """Questions and blocks, which get their identifiers as they are added."""

    def __init__(self, survey: Questionnaire) -> None:
        self.survey, self.words = survey, all_words(survey)
        self.questions: list[Part] = []
        self.blocks: list[Part] = []

    def identifier(self, kind: str, name: str = "") -> str:
        return f"{kind}_" + hashlib.sha256(f"{self.survey['id']} {name}".encode()).hexdigest()[:15]

    def question(self, tag: str, text: str, settings: Part, **own: Any) -> str:
        name = f"QID{len(self.questions) + 1}"
        question = {
            "QuestionID": name,
            "DataExportTag": tag,
            "QuestionText": qualtrics_html(text),
            "QuestionDescription": qualtrics_html(textwrap.wrap(text or tag, 90)[0]),
            "DefaultChoices": False,
            "Configuration": USE_TEXT,
            "Validation": {"Settings": settings},
            "GradingData": [],
            "Language": [],
            "NextChoiceId": len(own.get("Choices", [])) + 1,
            "NextAnswerId": len(own.get("Answers", [])) + 1,
            **own,
        }
        if self.survey["language"] in RIGHT_TO_LEFT:
            _turn_round(question)
        self.questions.append(question)
        return name

    def text(self, tag: str, text: str, **own: str) -> str:
        kind = {"QuestionType": "DB", "Selector": "TB"}
        return self.question(tag, text, {"Type": "None"}, **kind, **own, ChoiceOrder=[])

    def choice(self, tag: str, text: str, options: dict[int, str], settings: Part) -> str:
        """`options` are by the numbers that an export gives for them."""
        kind = {"QuestionType": "MC", "Selector": "SAVR", "SubSelector": "TX"}
        choices = _numbered("Choice", options.values()) | {"RecodeValues": _recoded(options)}
        return self.question(tag, text, settings, **kind, **choices)

    def story(self, page: Part, n: int, total: int) -> list[str]:
        position = self.words["position"].replace("{n}", str(n)).replace("{total}", str(total))
        position = qualtrics_html(self.words["practice"] if is_practice(page) else position)
        text = f"<small>{position}</small><div>{qualtrics_html(with_gaps(page['text']))}</div>"
        shared = matrix_scale(self.survey, page)
        if not shared:
            story = self.text(page["code"], page["text"], QuestionText=text)
            return [story, *map(self.alone, page["rows"])]
        matrix = self.question(
            page["code"],
            page["text"],
            FORCED,
            QuestionType="Matrix",
            Selector="Likert",
            SubSelector="SingleAnswer",
            QuestionText=text,
            Configuration=USE_TEXT | FIXED["Matrix"],
            **_numbered("Choice", [row["text"] for row in page["rows"]]),
            **_numbered("Answer", point_labels(shared).values()),
            RecodeValues=_recoded(point_labels(shared)),
            ChoiceDataExportTags=False,  # so row k is exported as TAG_k, as the codebook expects
        )
        return [matrix]

    def alone(self, row: Part) -> str:
        scale = scale_of(self.survey, row)
        points = point_labels(scale)
        if "step" not in scale:
            return self.choice(row["code"], row["text"], points, FORCED)
        ends = {"CSSliderMin": min(points), "CSSliderMax": max(points)}
        decimals = {"NumDecimals": str(round(-math.log10(scale["step"])))}
        return self.question(
            row["code"],
            row["text"],
            FORCED,
            QuestionType="Slider",
            Selector="HSLIDER",
            Configuration=USE_TEXT | FIXED["Slider"] | ends | decimals,
            Labels=_numbered("Label", points.values())["Labels"],
            **_numbered("Choice", ["\N{NO-BREAK SPACE}"]),
        )

    def block(self, name: str, *pages: list[str]) -> Part:
        """Add a block with these pages of questions, and return its step in the flow."""
        elements: list[Part] = []
        for page in pages:
            if elements:
                elements.append({"Type": "Page Break"})
            elements += [{"Type": "Question", "QuestionID": question} for question in page]
        kind, step = ("Standard", "Standard") if self.blocks else ("Default", "Block")
        own = self.identifier("BL", name)
        self.blocks.append(
            {"Type": kind, "Description": name, "ID": own, "BlockElements": elements}
        )
        return {"Type": step, "ID": own, "Autofill": []}


def _turn_round(question: Part) -> None:
    """Lay a question out from the right. Unmarked, a -3 would then be shown as 3-."""

    def marked(text: str) -> str:
        return re.sub(r"(?<!\w)(?=[-−]\d)", "\N{LEFT-TO-RIGHT MARK}", text)

    question["QuestionText"] = f'<div dir="rtl">{marked(question["QuestionText"])}</div>'
    for kind in ["Choices", "Answers", "Labels"]:
        for option in question.get(kind, {}).values():
            option["Display"] = marked(option["Display"])


def _numbered(kind: str, texts: Iterable[str]) -> Part:
    shown = {str(k): {"Display": qualtrics_html(text)} for k, text in enumerate(texts, 1)}
    return {f"{kind}s": shown, f"{kind}Order": list(shown)}


def _recoded(values: Iterable[int]) -> Part:
    return {str(k): str(value) for k, value in enumerate(values, 1)}


def _field(name: str, value: str = "") -> Part:
    """A column of the export. With no value, it is taken from the link."""
    source = {"Type": "Custom", "Value": value} if value else {"Type": "Recipient"}
    field = {"Description": name, "Field": name, "VariableType": "String", **source}
    return {
        "Type": "EmbeddedData",
        "EmbeddedData": [field | {"DataVisibility": [], "AnalyzeText": False}],
    }


def _end(url: str | None) -> Part:
    if not url:
        return {"Type": "EndSurvey"}
    options = {"Advanced": "true", "SurveyTermination": "Redirect", "EOSRedirectURL": url}
    return {"Type": "EndSurvey", "EndingType": "Advanced", "Options": options}


def _unless_agreed(question: str, flow: list[Part]) -> Part:
    agreed = f"q://{question}/SelectableChoice/1"
    test = {
        "LogicType": "Question",
        "QuestionID": question,
        "QuestionIDFromLocator": question,
        "QuestionIsInLoop": "no",
        "ChoiceLocator": agreed,
        "LeftOperand": agreed,
        "Operator": "NotSelected",
    }
    return _branch("No consent", test, flow)


def _branch(name: str, test: Part, flow: list[Part]) -> Part:
    test = test | {"Type": "Expression", "Description": name}
    logic = {"0": {"0": test, "Type": "If"}, "Type": "BooleanExpression"}
    return {"Type": "Branch", "Description": name, "BranchLogic": logic, "Flow": flow}


def _flow(parts: _Parts) -> list[Part]:
    words, ending = parts.words, parts.survey.get("ending", {})
    consent = parts.choice(
        "C1_consent",
        f"{words['consent']}\n\n{words['consent_question']}",
        {1: words["agree"], 2: words["decline"]},
        FORCED,
    )
    flow = [_field("PROLIFIC_PID")]
    if "wording" in parts.survey:
        flow.append(_field(WORDING, parts.survey["wording"]))
    flow.append(parts.block("Consent", [consent]))
    # A message at the very end would have to lie in the account's library, so ours are pages.
    way_out = [_end(ending.get("decline_url"))]
    if "decline_url" not in ending:
        farewell = words["withdrawn"] + (f"\n\n{words['return_submission']}" if ending else "")
        way_out.insert(0, parts.block("No consent", [parts.text("declined", farewell)]))
    flow += [
        _unless_agreed(consent, way_out),
        parts.block("Instructions", [parts.text("instructions", words["instructions"])]),
    ]
    lists = []
    for number, pages in parts.survey["lists"].items():
        practice = sum(map(is_practice, pages))
        numbered = enumerate(pages, 1 - practice)
        stories = [parts.story(page, n, len(pages) - practice) for n, page in numbered]
        steps = [_field("list", number), parts.block(f"List {number}", *stories)]
        lists.append({"Type": "Group", "Description": f"List {number}", "Flow": steps})
    age = parts.question("D1_age", words["age"], YEARS, QuestionType="TE", Selector="SL")
    genders = dict(enumerate(words["genders"].values(), 1))
    gender = parts.choice("D2_gender", words["gender"], genders, OPTIONAL)
    flow += [
        {"Type": "BlockRandomizer", "SubSet": 1, "EvenPresentation": True, "Flow": lists},
        parts.block("About you", [age, gender]),
    ]
    for about in parts.survey.get("about", []):
        name, text, choices = about["name"], about["text"], coded_choices(about)
        if choices:
            asked = parts.choice(f"A1_{name}", text, choices, FORCED)
        else:
            asked = parts.question(f"A1_{name}", text, NUMBER, QuestionType="TE", Selector="SL")
        unknown = {"LogicType": "EmbeddedField", "LeftOperand": name, "Operator": "Empty"}
        flow.insert(1, _field(name))
        flow.append(_branch(f"No {name} in the link", unknown, [parts.block(name, [asked])]))
    # Whoever leaves from a page counts as unfinished, so the code is shown only if it must be.
    if "completion_code" in ending and "completion_url" not in ending:
        code = parts.text("completion", f"{words['copy_code']}\n\n{ending['completion_code']}")
        flow.append(parts.block("Completion code", [code]))
    return [*flow, _end(ending.get("completion_url"))]


def _every_step(step: Part) -> Iterator[Part]:
    yield step
    for inner in step.get("Flow", []):
        yield from _every_step(inner)


def qsf(survey: Questionnaire) -> str:
    """The survey, with the Prolific id, consent, one list a person and the ending in its flow."""
    parts = _Parts(survey)
    root: Part = {"Type": "Root", "Flow": _flow(parts)}
    for n, step in enumerate(_every_step(root), 1):
        step["FlowID"] = f"FL_{n}"
    root["Properties"] = {"Count": n}
    parts.block("Trash / Unused Questions")
    parts.blocks[-1]["Type"] = "Trash"
    own, owner, responses = (parts.identifier(kind) for kind in ("SV", "UR", "RS"))
    language = LANGUAGES.get(survey["language"], "EN")
    reread, told = (qualtrics_html(parts.words[name]) for name in ["reread", "instructions"])
    entry = FIXED["SurveyEntry"] | {
        "SurveyID": own,
        "SurveyName": f"{parts.words['title']} ({survey['name']})",
        "SurveyOwnerID": owner,
        "SurveyLanguage": language,
        "SurveyActiveResponseSet": responses,
        "CreatorID": owner,
    }
    options = FIXED["SO"] | {
        "Footer": f'<details dir="auto"><summary>{reread}</summary>{told}</details>',
        "NextButton": qualtrics_html(parts.words["next"]),
        "SurveyTitle": qualtrics_html(parts.words["title"]),
        "AvailableLanguages": {language: []},
    }
    keys = ["Element", "PrimaryAttribute", "SecondaryAttribute", "TertiaryAttribute", "Payload"]
    rows = [
        ("BL", "Survey Blocks", None, None, parts.blocks),
        ("FL", "Survey Flow", None, None, root),
        ("SO", "Survey Options", None, None, options),
        ("SCO", "Scoring", None, None, FIXED["SCO"]),
        ("PROJ", "CORE", None, "1.1.0", FIXED["PROJ"]),
        ("STAT", "Survey Statistics", None, None, FIXED["STAT"]),
        ("QC", "Survey Question Count", str(len(parts.questions)), None, None),
        ("RS", responses, "Default Response Set", None, None),
        *(("SQ", q["QuestionID"], q["QuestionDescription"], None, q) for q in parts.questions),
    ]
    elements = [{"SurveyID": own} | dict(zip(keys, row, strict=True)) for row in rows]
    return json.dumps({"SurveyEntry": entry, "SurveyElements": elements}, separators=(",", ":"))
