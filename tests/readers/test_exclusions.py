"""Who is left out, and what is said of it."""

import json

import numpy as np
import pandas as pd
import pytest
from factorial import DESIGN as WITH_FILLERS

import ironylab as il
from ironylab import readers
from ironylab.files.project import ROOT

STUDY = il.load_study(ROOT / "tests/cases/files/study.yml")
ANY_STORY = pd.DataFrame(columns=["story", "language", "text"])

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


def person(name, marks=(1, 5), conditions=("sincere", "ironic"), **facts):
    usual = {"finished": True, "seconds": 600, "attention_passed": True, "account": name * 5}
    usual |= {"preview": False, "consented": True}
    items = {"story": range(20), "condition": np.resize(conditions, 20)}
    return pd.DataFrame(
        {"participant": name, **items, "rating": np.resize(marks, 20), **usual | facts}
    )


def judged(files, study=STUDY, keep=(), **options):
    export = readers.read_submissions(files, study, ANY_STORY, keep=keep)
    export.people["rule"] = readers.first_rule(export.people, il.exclusion_rules(study, **options))
    return export.people, export.answers


def rules_of(people):
    return people["rule"].astype(str).fillna("").tolist()


@pytest.mark.parametrize("keep_rejected", [False, True])
def test_each_rule_leaves_out_its_own(keep_rejected, tmp_path):
    planted = [
        ("", person("P1")),
        ("", person("P2", marks=[5], conditions=["ironic"])),  # always the same, and always right
        ("preview", person("P3", preview=True)),
        ("withdrew", person("P4")),
        ("no consent", person("P5", consented=False)),
        ("screened out", person("P6")),
        ("" if keep_rejected else "rejected", person("P7")),
        ("unfinished", person("P8", finished=False)),
        ("too fast", person("P9", seconds=59)),
        ("straight-lining", person("P10", marks=[5])),
        ("straight-lining", person("P11", marks=[3])),
        ("failed attention check", person("P12", attention_passed=False)),
        ("duplicate", person("P13", account="P1" * 5)),
        ("no answers", person("P14", marks=[None])),
    ]
    pd.concat(own for _, own in planted).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "prolific.csv").write_text(
        "Submission id,Participant id,Status\n"
        f"a,{'P4' * 5},RETURNED\nb,{'P6' * 5},SCREENED OUT\nc,{'P7' * 5},REJECTED"
    )
    people, answers = judged(tmp_path, min_seconds=60, keep_rejected=keep_rejected)
    assert rules_of(people) == [rule for rule, _ in planted]
    assert set(readers.to_ratings(people, answers)[1]["rater"]) == {f"P{n}" for n in range(8, 15)}
    with pytest.warns(il.Note, match=f"Left out {12 - keep_rejected} of 14 .*straight-lining: 2"):
        readers.count_exclusions(people, answers, STUDY)


def test_among_marks_the_accurate_stay_and_whoever_always_said_yes_goes(tmp_path):
    study = STUDY.model_copy(deep=True)
    study.scale = study.scale.model_copy(update={"low": 0, "high": 1, "scored": True})
    planted = [person("P1", marks=["right"]), person("P2", marks=["wrong", "right"])]
    planted.append(person("P2", marks=["wrong", "right"], conditions=["filler"]))  # yes, or no?
    pd.concat(planted).to_csv(tmp_path / "a.csv", index=False)
    assert rules_of(judged(tmp_path, study)[0]) == ["", "straight-lining"]


def test_whom_gorilla_rejected_is_in_no_table(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Participant Private ID,Participant Status,kite_ironic\n"
        "1,complete,5\n2,live,4\n3,rejectedQuality,1\n4,Rejected - Over Quota,2"
    )
    people, answers = judged(tmp_path)
    assert rules_of(people) == ["", "unfinished", "rejected", "rejected"]
    assert readers.to_ratings(people, answers)[1]["rater"].tolist() == ["2"]


@pytest.mark.parametrize("layout", ["long", "twice", "wide", "coded"])
def test_whoever_varies_on_the_fillers_is_no_straight_liner(layout, tmp_path):
    planted = [person(name, marks=[5]) for name in ["P1", "P2"]]
    planted += [person("P1", conditions=["filler"]), person("P2", [5], ["Filler", "practice"])]
    table = pd.concat(planted)
    if layout in ("wide", "coded"):
        table["condition"] = table["condition"].replace({"Filler": "filler", "practice": "filler"})
        table["column"] = "s" + table["story"].astype(str) + "_" + table["condition"]
        if layout == "coded":
            table["column"] = [f"Q{n}" for n in pd.factorize(table["column"])[0]]
            book = table[["column", "story", "condition"]].drop_duplicates()
            book.to_csv(tmp_path / "codebook.csv", index=False)
        table = table.pivot(index="participant", columns="column", values="rating").reset_index()
    for name in ["a.csv", "b.csv"] if layout == "twice" else ["a.csv"]:
        table.to_csv(tmp_path / name, index=False)
    people, answers = judged(tmp_path)
    assert rules_of(people) == ["", "straight-lining"] and len(answers) == 40
    assert people[["answered", "answered_in_all", "share_same"]].to_numpy().tolist() == [
        [20, 40, 0.75],
        [20, 40, 1],
    ]


def test_the_fillers_and_practice_in_a_log_count_but_are_not_analysed(tmp_path):
    about = {"format": 1, "time": "2026-03-01T10:00:00+00:00", "participant": "a" * 32}
    events = [{"event": "start", "survey": "s", "list": "1", "language": "en", "account": ""}]
    for n, (condition, point) in enumerate([("practice", 2), ("filler", 1), ("ironic", 1)]):
        page = {"event": "answer", "page": f"p{n}", "story": f"s{n}", "condition": condition}
        page |= {"ratings": {"irony": point}} | ({"extra": condition} if n < 2 else {})
        events.append(page)
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(about | e) + "\n" for e in events))
    export = readers.read_submissions(tmp_path, STUDY, ANY_STORY)
    assert export.answers[["story", "position"]].to_numpy().tolist() == [["s2", 2]]
    assert export.people["share_same"].item() == 2 / 3 and export.set_aside.empty


@pytest.mark.parametrize("group_by, groups", [("", "shared unshared"), ("class", "A B")])
def test_exclusions_are_counted_for_each_group(group_by, groups, tmp_path):
    study = WITH_FILLERS.model_copy(update={"between": [] if group_by else ["ground"]})
    planted = []
    for n, seconds in enumerate([600, 600, 600, 1, 1, 600]):
        condition = "shared_good" if n < 3 else "unshared_good"
        about = {"seconds": seconds, "class": "AAABBB"[n], "task": "irony"}
        planted.append(person(f"P{n}", conditions=[condition], **about))
    pd.concat(planted).to_csv(tmp_path / "a.csv", index=False)
    first, second = groups.split()
    people, answers = judged(tmp_path, study, [group_by], min_seconds=60)
    with pytest.warns(il.Note, match=f"By group, {first}: 0 of 3; {second}: 2 of 3"):
        counts = readers.count_exclusions(people, answers, study, group_by)
    fast = counts.loc[counts["rule"] == "too fast", ["group", "excluded", "submitted"]]
    assert fast.to_numpy().tolist() == [[first, 0, 3], [second, 2, 3]]


def test_a_rule_of_ones_own_sees_the_kept_columns_and_replaces_ours(tmp_path):
    planted = [person("P1", seconds=1, native="yes"), person("P2", native="no")]
    pd.concat(planted).to_csv(tmp_path / "a.csv", index=False)
    rules = {"a learner": lambda people: people["native"] == "no"}
    assert set(il.read_people(tmp_path, STUDY, keep="native", rules=rules)["rater"]) == {"P1"}
    assert il.read_people(tmp_path, STUDY, rules={})["rater"].nunique() == 2
    with pytest.raises(il.StudyError, match="give min_seconds and keep_rejected to exclusion_"):
        il.read_people(tmp_path, STUDY, rules=rules, min_seconds=9)
    with pytest.raises(il.StudyError, match=r"Every participant was excluded \(too fast: 2\)"):
        il.read_people(tmp_path, STUDY, min_seconds=999)
