"""`ironylab collect`: its server, its log and its tally. test_survey_page.py has the page."""

import contextlib
import http.client
import json
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock
from second_design import (
    STORIES,
    build_questionnaire,
    planted,
    ratings_by_person,
    write_design,
)
from support import COMMAND

from ironylab import cli
from ironylab.errors import Note, StudyError
from ironylab.readers.exports import read_export
from ironylab.readers.identities import pseudonym
from ironylab.readers.people import read_people
from ironylab.study import load_study
from ironylab.survey.questionnaire import read_questionnaire
from ironylab.survey.server import collect
from ironylab.survey.store import Rejected, Store
from ironylab.survey.tally import headline, tally

RELEASED = Path(__file__).parents[1] / "released" / "survey"


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    return write_design(tmp_path_factory.mktemp("design"))


@pytest.fixture(scope="module")
def survey(design):
    return build_questionnaire(design)


class Server:
    def __init__(self, folder):
        self.out, self.port = folder / "answers", 0
        self.command = [COMMAND, "collect", folder, "--out", self.out]

    def start(self):
        command = [*self.command, "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        line = next(line for line in self.process.stdout if line.startswith("Serving"))
        self.url, port = re.search(r"(http://127\.0\.0\.1:(\d+)/)", line).groups()
        self.port = int(port)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def ask(self, path, body=None, headers=None):
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        with contextlib.closing(link):
            data = json.dumps(body) if isinstance(body, dict) else body
            headers = {"Content-Type": "application/json"} | (headers or {})
            link.request("GET" if body is None else "POST", path, data, headers)
            reply = link.getresponse()
            return reply.status, reply.read().decode()


@pytest.fixture
def server(survey, tmp_path):
    (tmp_path / "questionnaire.json").write_text(json.dumps(survey))
    server = Server(tmp_path)
    server.start()
    yield server
    server.kill()


def test_a_hundred_people_lose_nothing_to_a_kill(server, survey, design):
    acknowledged, halfway, back = [], threading.Event(), threading.Event()

    def send(event, body):
        while True:
            with contextlib.suppress(OSError, http.client.HTTPException):
                status, reply = server.ask(f"/{event}", body)
                assert status == 200, reply
                return json.loads(reply)
            assert back.wait(120)

    def take_part(n):
        who, rated = {"participant": f"{n:032x}"}, {}
        for page in survey["lists"][send("start", who)["list"]]:
            cells = [(page["story"], page["condition"], row.get("task")) for row in page["rows"]]
            values = [planted(n, *cell) for cell in cells]
            send("answer", who | {"page": page["code"], "values": values})
            acknowledged.append((who["participant"], page["code"]))
            if len(acknowledged) >= 150:
                halfway.set()
            if n % 4 == 0:  # a page sent twice
                send("answer", who | {"page": page["code"], "values": [1] * len(values)})
            rated |= {cell: value for cell, value in zip(cells, values, strict=True) if cell[2]}
        send("finish", who)
        return pseudonym(who["participant"]), rated

    log = server.out / "answers.jsonl"
    with ThreadPoolExecutor(100) as pool:
        results = pool.map(take_part, range(100))
        assert halfway.wait(120)
        server.kill()
        saved = [json.loads(line) for line in log.read_text().split("\n")[:-1]]
        lost = set(acknowledged) - {(entry["participant"], entry.get("page")) for entry in saved}
        interrupted = len(acknowledged) < 400
        with log.open("a") as file:
            file.write('{"format":1,"time":"20')  # as if the kill had torn a line
        server.start()
        back.set()
        expected = dict(results)
    assert interrupted and not lost
    export = read_export([server.out], design, STORIES)
    assert (
        dict(zip(export.people["participant"], ratings_by_person(export), strict=True)) == expected
    )
    assert export.people["finished"].eq(1).all() and export.set_aside.empty
    assert sorted(Counter(export.people["list"]).values()) == [16, 16, 17, 17, 17, 17]

    # The researcher sees the count while the server runs, and again on stopping it.
    assert any("100 finished" in line for line in server.process.stdout)
    server.process.send_signal(signal.SIGINT)
    last = server.process.stdout.read().partition("Stopped. 100 finished")[2]
    shown = {name: int(n) for name, n in re.findall(r"list (\d) +(\d+)", last)}
    assert shown == Counter(export.people["list"]) and server.process.wait() == 0


def test_the_server_gives_out_nothing_and_takes_only_answers(server, survey):
    who = {"participant": "a" * 32}
    page = survey["lists"]["1"][0]
    answer = who | {"page": page["code"], "values": [3] * len(page["rows"])}
    assert server.ask("/answer", answer)[0] == 409
    server.ask("/start", who | {"account": "kim"})
    assert json.loads(server.ask("/answer", answer)[1]) == {
        "list": "1",
        "done": [page["code"]],
        "finished": False,
    }
    log = (server.out / "answers.jsonl").read_text()
    assert "127.0.0.1" not in log and who["participant"] not in server.ask("/")[1]
    for path in ["/answers.jsonl", "/answers/answers.jsonl", "/questionnaire.json", "/answer"]:
        assert server.ask(path)[0] == 404
    for path, body, headers, status in [
        ("/answer", "", {"Content-Length": "8193"}, 413),
        ("/answer", answer, {"Content-Type": "text/plain"}, 415),
        ("/answer", "{", None, 400),
        ("/answer", answer | {"values": [6] * len(page["rows"])}, None, 400),
        ("/answer", answer | {"values": [3]}, None, 400),
        ("/answer", answer | {"page": "L02Q01"}, None, 400),
        ("/answer", answer | {"page": "L01Q02", "wording": ["x"]}, None, 400),
        ("/finish", who, None, 400),
        ("/start", {"participant": "kim"}, None, 400),
    ]:
        assert server.ask(path, body, headers)[0] == status
    assert (server.out / "answers.jsonl").read_text() == log
    assert "answers.jsonl" in (server.out / ".gitignore").read_text().split()
    with pytest.raises(StudyError, match="already saving"):
        collect(survey, server.out, "127.0.0.1", server.port)


def test_an_abandoned_list_is_dealt_again_and_questionnaires_never_mix(survey, tmp_path):
    log = tmp_path / "answers.jsonl"
    assert Store(log, survey).handle("start", {"participant": "a" * 32})["list"] == "1"
    log.write_text(re.sub(r'"time":"\d{4}', '"time":"2020', log.read_text()))
    store = Store(log, survey)
    assert [store.handle("start", {"participant": c * 32})["list"] for c in "bc"] == ["1", "2"]
    with pytest.raises(StudyError, match="another questionnaire"):
        Store(log, survey | {"id": "other"})


def sit(store, who, pages=4, account="", attentive=True):
    """Start, answer so many pages, and finish if that is all of them."""
    me = {"participant": who * 32, "account": account}
    told = store.handle("start", me)
    for page in store.survey["lists"][told["list"]][:pages]:
        values = [row.get("expected", 3) if attentive else 5 for row in page["rows"]]
        told = store.handle("answer", me | {"page": page["code"], "values": values})
    return store.handle("finish", me) if pages == 4 else told


def test_an_id_is_one_sitting_in_any_browser_and_after_a_restart(survey, design, tmp_path):
    log = tmp_path / "answers.jsonl"
    store = Store(log, survey)
    assert store.handle("resume", {"participant": "a" * 32, "account": "Zoë"}) == {}
    assert not log.exists()
    begun = sit(store, "a", 2, "Zoë")
    assert [sit(store, c, 1, name)["list"] for c, name in [("b", "张三"), ("c", "李四")]] == [
        "2",
        "3",
    ]
    store = Store(log, survey)
    assert store.handle("resume", {"participant": "d" * 32, "account": "ZOË"}) == begun
    assert sit(store, "d", 4, "zoë")["finished"]
    assert [sit(store, c, 0)["list"] for c in "ef"] == ["4", "5"]  # no id is not one id
    people = read_export([log], design, STORIES).people
    assert people["answered"].tolist() == [12, 3, 3, 0, 0] and people["account"].nunique() == 3
    for account in ["x" * 257, "two\nlines", "\ud800", 5]:
        with pytest.raises(Rejected, match="account"):
            sit(store, "0", 0, account)


def test_a_withdrawal_erases_the_person_and_nobody_else(survey, design, tmp_path):
    log, kim = tmp_path / "answers.jsonl", {"participant": "a" * 32, "account": "kim"}
    store = Store(log, survey)
    assert store.handle("withdraw", kim) == {} and not log.exists()
    sit(store, "a", 1, "kim")
    with log.open("a") as file:  # a line of theirs that a kill tore
        file.write(log.read_text().splitlines()[-1][:-20])
    sit(store, "b", 4, "a" * 32)
    others = "".join(line for line in log.read_text().splitlines(True) if "b" * 32 in line)
    assert store.handle("withdraw", kim | {"participant": "c" * 32}) == {"withdrawn": True}
    assert [file.read_text() for file in tmp_path.iterdir()] == [others]
    for store in [store, Store(log, survey)]:  # noqa: B020
        assert store.handle("resume", kim) == {}
    assert store.handle("start", kim) == {"list": "1", "done": [], "finished": False}
    assert read_export([log], design, STORIES).people["answered"].tolist() == [12, 0]


@pytest.mark.parametrize("step", ["os.fsync", "pathlib.Path.replace"])
def test_a_kill_while_erasing_loses_nothing_and_leaves_no_copy(step, survey, tmp_path):
    log, kim = tmp_path / "answers.jsonl", {"participant": "a" * 32}
    store = Store(log, survey)
    sit(store, "a", 1, "kim")
    sit(store, "b")
    before = log.read_text()
    script = f"""import os, pathlib, sys
from ironylab.files.jsonl import remove_entries
{step} = lambda *_: os._exit(9)
remove_entries(pathlib.Path(sys.argv[1]), "participant", ["b" * 32])"""
    assert subprocess.run([sys.executable, "-c", script, log]).returncode == 9
    assert log.read_text() == before
    Store(log, survey).handle("withdraw", kim)
    assert list(tmp_path.iterdir()) == [log] and "kim" not in log.read_text()


def test_only_the_researcher_erases_a_finished_sitting(survey, tmp_path, capsys):
    log, ending = tmp_path / "answers.jsonl", {"completion_code": "C1A2B3C4"}
    store = Store(log, survey | {"ending": ending})
    assert "ending" not in sit(store, "a", 3, "Kim") and sit(store, "a")["ending"] == ending
    sit(store, "b", 4, "kimberly")
    before = log.read_text()
    assert store.handle("withdraw", {"participant": "c" * 32, "account": "kim"})["finished"]
    with FileLock(tmp_path / ".lock"):
        assert cli.main(["erase", str(tmp_path), "kim"]) == 1
    assert [cli.main(["erase", str(tmp_path), name]) for name in ["ki", ""]] == [1, 1]
    assert log.read_text() == before and "Stop `ironylab collect`" in capsys.readouterr().err
    assert cli.main(["erase", str(tmp_path), "kim"]) == 0
    assert log.read_text().splitlines() == before.splitlines()[6:]


def test_a_log_is_read_after_the_lines_with_an_id_were_deleted(survey, design, tmp_path):
    store = Store(log := tmp_path / "answers.jsonl", survey)
    sit(store, "a", 4, "kim")
    sit(store, "b", 2, "lee")
    log.write_text("".join(line for line in log.read_text().splitlines(True) if "kim" not in line))
    assert read_export([log], design, STORIES).people["answered"].tolist() == [6]
    assert headline(Store(log, survey)) == "0 finished, 1 under way."


def test_changed_answers_are_told_that_the_first_stand(survey, tmp_path):
    store, page = Store(tmp_path / "answers.jsonl", survey), survey["lists"]["1"][0]
    sit(store, "a", 0)
    me = {"participant": "a" * 32, "page": page["code"]}
    told = [store.handle("answer", me | {"values": [n] * len(page["rows"])}) for n in (2, 2, 3)]
    assert ["too_late" in reply for reply in told] == [False, False, True]


def test_a_second_server_does_not_share_the_port(server, survey, tmp_path):
    with pytest.raises(StudyError, match=f"Cannot listen on 127.0.0.1, port {server.port}"):
        collect(survey, tmp_path / "other", "127.0.0.1", server.port)
    server.kill()
    server.start()  # now on a port that it names
    with pytest.raises(StudyError, match=f"Another `ironylab collect` is using port {server.port}"):
        collect(survey, tmp_path / "other", "127.0.0.1", server.port)


def test_the_tally_counts_those_who_finished(survey, tmp_path):
    log = tmp_path / "answers.jsonl"
    store = Store(log, survey)
    assert headline(store) == "0 finished."
    sit(store, "a", 1)
    log.write_text(re.sub(r'"time":"\d{4}', '"time":"2020', log.read_text()))
    store = Store(log, survey)
    for who, pages, attentive in [("b", 4, True), ("c", 2, True), ("d", 4, False), ("e", 3, True)]:
        sit(store, who, pages, attentive=attentive)
    store.handle("withdraw", {"participant": "e" * 32})
    first, rest = tally(store).split("\n", 1)
    assert first == (
        "2 finished (1 with a failed attention check), 1 under way, 1 silent, 1 withdrawn."
    )
    assert " ".join(rest.split()) == (
        "list 1 1 list 2 0 list 3 1 list 4 0 list 5 0 list 6 0 fib 2 jibe 2 paused_jibe 2 praise 2"
    )


def test_a_released_log_is_read_and_goes_on(design, tmp_path):
    """In it, ana has finished, and ben has two sittings: one of two pages, and one of none."""
    log = Path(shutil.copy(RELEASED / "answers.jsonl", tmp_path))
    before = read_export([log], design, STORIES)
    assert before.people["answered"].tolist() == [12, 6, 0]
    store = Store(log, read_questionnaire(RELEASED))
    assert headline(store).startswith("1 finished, 2 ")
    assert sit(store, "a", 4, "ben")["finished"]
    after = read_export([log], design, STORIES)
    assert after.people["answered"].tolist() == [12, 12, 0]
    for old, new in zip(ratings_by_person(before), ratings_by_person(after), strict=True):
        assert old.items() <= new.items()
    assert log.read_bytes().startswith((RELEASED / "answers.jsonl").read_bytes())


def test_a_log_that_notes_a_withdrawal_is_read_and_goes_on(tmp_path):
    """In it, ana has finished, ben withdrew after a page, and cy has answered one."""
    folder = RELEASED.with_name("survey-3300d02")
    design, log = (
        load_study(folder / "study.yml"),
        Path(shutil.copy(folder / "answers.jsonl", tmp_path)),
    )
    with pytest.warns(Note) as notes:
        ratings = read_people(log, design)
    assert "(no consent: 1 and unfinished: 1)" in str(notes[-1].message)
    assert ratings["raw"].tolist() == ["2", "4"]
    store = Store(log, read_questionnaire(folder))
    assert sit(store, "a", 0, "ben")["done"] == [] and len(sit(store, "b", 0, "cy")["done"]) == 1
    assert cli.main(["erase", str(log), "ben"]) == 0 and "ben" not in log.read_text()
