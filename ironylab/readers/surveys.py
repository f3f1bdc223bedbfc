"""Formats with a row a person: survey tools, Prolific and plain tables."""

import re
from pathlib import Path

import pandas as pd

from ironylab.files.sheets import distinct
from ironylab.prose import count, plain
from ironylab.readers.identities import name_by, name_rows
from ironylab.readers.source import Source, make_source, squeezed
from ironylab.readers.values import is_blank, number

QUALTRICS = """StartDate EndDate Status IPAddress Progress Duration_in_seconds Finished RecordedDate
    ResponseId ResponseSet Name EmailAddress RecipientLastName RecipientFirstName RecipientEmail
    ExternalReference ExternalDataReference LocationLatitude LocationLongitude LocationAccuracy
    DistributionChannel UserLanguage"""
CREDAMO = """作答ID 用户ID 开始时间 结束时间 作答总时长_秒 作答渠道 发布ID 问卷发布名称 IP 经度 纬度
    省份 城市 设备类型 操作系统类型 浏览器类型 屏幕分辨率"""
SOSCI = """CASE SERIAL REF QUESTNNR MODE LANGUAGE STARTED TIME_SUM MAILSENT LASTDATA STATUS FINISHED
    Q_VIEWER LASTPAGE MAXPAGE MISSING MISSREL TIME_RSI DEG_TIME DEG_MISS DEGRADE"""
SURVEYMONKEY = """Respondent_ID Collector_ID Start_Date End_Date IP_Address Email_Address First_Name
    Last_Name Custom_Data Custom_Data_1"""
WENJUANXING = "序号 提交答卷时间 所用时间 来源 来源详情 来自IP 总分"
LIMESURVEY = "id submitdate lastpage startlanguage seed token startdate datestamp ipaddr refurl"
# The same, in an export with whole questions as headings.
LIMESURVEY_HEADINGS = {
    "Response ID": "id",
    "Date submitted": "submitdate",
    "Last page": "lastpage",
    "Date started": "startdate",
    "Date last action": "datestamp",
}
TIMESTAMPS = ["timestamp", "时间戳记", "時間戳記", "zeitstempel", "horodateur", "marca_temporal"]
# Qualtrics' response types, as labels and as codes.
NOT_REAL = r"preview|test|spam|^(?:1|2|8|9|12|17)$"


def _source(path: Path, cells: pd.DataFrame, format: str, machinery: str) -> Source:
    source = make_source(path, cells, format)
    source.machinery = set(filter(None, map(source.find, machinery.split())))
    # The tool's own identifier names a sitting; one that the researcher asked for names a person.
    if "participant" in source.roles:
        source.roles.setdefault("account", source.roles["participant"])
    source.roles.pop("submission", None)
    return source


def _lift_headers(source: Source, date: str, identifier: str) -> int:
    """Move header rows below the first into `questions`, and return how many headers there are."""
    when, who = source.find(date), source.find(identifier)

    def is_header(at: int) -> bool:
        row, later = source.cells.iloc[at], source.cells.iloc[at + 1 :]
        if any(squeezed(row[column]) == squeezed(column) for column in source.machinery):
            return True
        if when and not is_blank(row[when]):  # words where a date belongs, but not "REDACTED"
            return not re.search(r"\d", row[when]) and row[when] not in set(later[when])
        nameless = bool(who and not row[who] and later[who].any())
        return nameless and all(number(cell) is None for cell in row if not is_blank(cell))

    below = import_id_rows(source.cells)
    while below < min(2, len(source.cells)) and is_header(below):
        below += 1
    if below and "ImportId" not in "".join(source.cells.iloc[0]):
        source.questions = source.cells.iloc[0].to_dict()
    source.cells = source.cells.iloc[below:]
    return below + 1


def import_id_rows(cells: pd.DataFrame) -> int:
    """How many rows lie between the header and the answers, where Qualtrics' last one is there."""
    marked = [n for n, row in enumerate(cells.head(2).to_numpy(), 1) if "ImportId" in "".join(row)]
    return max(marked, default=0)


def qualtrics(path: Path, cells: pd.DataFrame) -> Source:
    legacy = cells.columns[0].upper() == "V1"
    if legacy:  # the real names of V1, V2, … stand in the second row
        real = {c: cells[c].iloc[0] for c in cells if re.fullmatch(r"V\d+", c, re.I)}
        cells = cells.rename(columns=real)
    source = _source(path, cells, "Qualtrics", QUALTRICS)
    source.skip_codes = (-99,)
    rows = _lift_headers(source, "StartDate", "ResponseId")
    source.format += f" ({'legacy, ' if legacy else ''}{count(rows, 'header row')})"
    name_by(source, source.find("ResponseId"), source.find("StartDate"))
    timers = r"(First.Click|Last.Click|Page.Submit|Click.Count)$|_DO(_|$)"
    source.machinery |= set(cells.filter(regex=timers))
    kinds = list(filter(None, map(source.find, ["Status", "DistributionChannel"])))
    if kinds:
        unreal = source.cells[kinds].apply(lambda kind: kind.str.contains(NOT_REAL, case=False))
        source.derive("preview", unreal.any(axis=1))
    _time_between(source, "StartDate", "EndDate")
    return source


def _time_between(source: Source, first: str, last: str) -> None:
    start, end = source.find(first), source.find(last)
    if "seconds" not in source.roles and start and end:
        began, ended = (
            pd.to_datetime(source.cells[c], errors="coerce", format="ISO8601") for c in (start, end)
        )
        source.derive("seconds", (ended - began).dt.total_seconds())


def has_subheadings(cells: pd.DataFrame) -> bool:
    """Whether a second header row names the rows of each matrix, as SurveyMonkey's does."""
    if squeezed(cells.columns[0]) != "respondentid":
        return False
    second = cells.iloc[0]
    return not second.iloc[0] and all(number(cell) is None for cell in second if cell)


def surveymonkey(path: Path, cells: pd.DataFrame) -> Source:
    """A column goes by its subheading, or by its question if that only says Response."""
    questions = {}
    if has_subheadings(cells):
        names, texts, question = [], [], ""
        for heading, below in cells.iloc[0].items():
            if not re.fullmatch(r"column \d+", heading):  # a matrix has it above its first row
                question = re.sub(r"#\d+$", "", heading)
            is_whole = plain(below) in ("", "response", "open_ended_response")
            names.append(question if is_whole else below)
            texts.append(question if is_whole else f"{question} - {below}")
        cells = cells.iloc[1:].set_axis(distinct(names), axis=1)
        questions = dict(zip(cells.columns, distinct(texts), strict=True))
    source = _source(path, cells, "SurveyMonkey", SURVEYMONKEY)
    source.questions = questions
    name_by(source, cells.columns[0], source.find("Start Date"))
    _time_between(source, "Start Date", "End Date")
    return source


def sosci(path: Path, cells: pd.DataFrame) -> Source:
    source = _source(path, cells, "SoSci Survey", SOSCI)
    source.machinery |= set(cells.filter(regex=r"^TIME\d{3}$"))
    source.skip_codes = (-9, -1)  # not answered, and "don't know"
    _lift_headers(source, "STARTED", "CASE")
    name_rows(source, source.find("STARTED"), source.find("CASE"))
    source.assign("account", "SERIAL")
    source.assign("seconds", "TIME_SUM")
    _time_between(source, "STARTED", "LASTDATA")
    mode = source.find("MODE")
    if mode:
        is_real = source.cells[mode].map(plain).isin(["interview", ""])
        source.derive("preview", ~is_real)
    return source


def credamo(path: Path, cells: pd.DataFrame) -> Source:
    source = _source(path, cells, "Credamo", CREDAMO)
    _lift_headers(source, "开始时间", "作答ID")
    name_by(source, source.find("作答ID"), source.find("开始时间"))
    source.assign("account", "用户ID")
    source.assign("seconds", "作答总时长(秒)")
    return source


def wenjuanxing(path: Path, cells: pd.DataFrame) -> Source:
    unanswered = ["(空)", "(跳过)", "（空）", "（跳过）"]
    source = _source(path, cells.replace(unanswered, ""), "Wenjuanxing", WENJUANXING)
    source.skip_codes = (-2, -3)
    source.assign("seconds", "所用时间")
    name_rows(source, source.find("提交答卷时间"), source.find("序号"))
    return source


def google_forms(path: Path, cells: pd.DataFrame) -> Source:
    source = _source(path, cells, "Google Forms", "Username Email_Address Score")
    source.machinery.add(cells.columns[0])
    source.assign("account", "Email Address", "Username")
    name_rows(source, cells.columns[0])
    return source


def microsoft_forms(path: Path, cells: pd.DataFrame) -> Source:
    source = _source(path, cells, "Microsoft Forms", "ID Start_time Completion_time Email Name")
    name_rows(source, source.find("Start time"), source.find("ID"))
    _time_between(source, "Start time", "Completion time")
    return source


def limesurvey(path: Path, cells: pd.DataFrame) -> Source:
    source = _source(path, cells.rename(columns=LIMESURVEY_HEADINGS), "LimeSurvey", LIMESURVEY)
    source.assign("finished", "submitdate")
    source.assign("account", "token")
    name_rows(source, source.find("startdate"), source.find("id"))
    _time_between(source, "startdate", "datestamp")
    return source


def prolific(path: Path, cells: pd.DataFrame) -> Source:
    withheld = ["CONSENT_REVOKED", "DATA_EXPIRED", "DATA EXPIRED"]
    source = make_source(path, cells.replace(withheld, ""), "Prolific demographics")
    status = source.cells[source.find("Status")].map(plain)
    gone = status.isin(["returned", "timed_out"]) | cells.eq(withheld[0]).any(axis=1)
    source.derive("withdrew", gone)
    source.derive("screened_out", status == "screened_out")
    source.derive("rejected", status == "rejected")
    source.machinery = source.named_like(r"_(id|at|code)$|^(status|time_taken|total_\w+)$")
    return source


def table(path: Path, cells: pd.DataFrame) -> Source:
    """A table of no known tool: long if its rows name a story and a condition, and else wide."""
    long = {"story", "condition"} <= set(map(plain, cells.columns))
    layout = "long" if long else "wide"
    source = make_source(path, cells, f"plain {layout} table", layout)
    if "participant" not in source.roles:
        source.assign("participant", "pid", "respondent", "respondent_id")
        # In a long table, an "id" that never repeats numbers the rows, not the people.
        column = source.find("id")
        if column and not (long and cells[column].is_unique):
            source.roles.setdefault("participant", column)
    if "participant" not in source.roles and not long:
        name_rows(source)
        source.unclear = True
    elif "participant" not in source.roles:
        others = filter(None, map(source.roles.get, ["submission", "account"]))
        source.assign("participant", *others)
    return source
