"""A formula may name columns and model terms, and nothing else."""

import re
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ironylab.analysis.formula import Variable, check_formula
from ironylab.analysis.model_frame import model_frame
from ironylab.errors import StudyError


@pytest.mark.parametrize(
    "text, columns",
    [
        ("yes~group*condition+(1|rater)+(1|story)", "yes group condition rater story"),
        ("yes ~ 0 + a:b - a + (a + b)^2 + a/b", "yes a b"),
        ("yes ~ -1 + a + (1 + a || rater) + (0 + a | list/story:a)", "yes a rater list story"),
        ("ordered(rating) ~ scale(age) + log(years) +\n factor(年级)", "rating age years 年级"),
        ("yes ~ `l2` + self.rated + (1 | rater) - 1", "yes l2 self.rated rater"),
    ],
)
def test_model_terms_pass(text, columns):
    assert check_formula(text).columns == columns.split()


@pytest.mark.parametrize(
    "text, why",
    [
        ("", "needs one response"),
        ("~ a", "needs one response"),
        ("yes ~ a ~ b", "needs one response"),
        ("yes + no ~ a", "where the ~ should be"),
        ("yes ~ a +", "ends where a column's name"),
        ("yes ~ a + (1 | rater", "closing parenthesis"),
        ("yes ~ a + 1 | rater", "parentheses round a random term"),
        ("yes ~ a * (1 | rater)", "random term inside"),
        ("yes ~ (1 | rater):a", "after a random term"),
        ("yes ~ age^2", "add a column"),
        ("yes ~ yes", "both sides"),
        ("yes ~ .", "has '.'"),
        ("yes ~ a + 2", "has '2'"),
        ("yes ~ print(a)", "calls print"),
        ("yes ~ `print`(a)", "calls print"),
        ("print(yes) ~ a", "calls print"),
        ("yes ~ (1 | print(a))", "calls print"),
        ("yes ~ log(print(a))", "more than one column"),
        ("yes ~ (print)(a)", r"has '\('"),
        ("yes ~ base::print(a)", "has ':'"),
        ("yes ~ a; print(1)", "has ';'"),
        ("yes ~ a\nprint(1)", "has 'print'"),
        ("yes ~ a %in% b", "has '%'"),
        ("yes ~ a$b", r"has '\$'"),
        ("yes ~ 'a'", "has '''"),
        ("yes ~ " + "(" * 400, "too long"),
    ],
)
def test_anything_else_is_refused_with_its_cause(text, why):
    with pytest.raises(StudyError, match=why):
        check_formula(text)


PIECES = ["a", "`b c`", "log(a)", "log", "1", "(1 | a)", *"+*:()|^2~;`\"'"]


@given(st.lists(st.sampled_from(PIECES), max_size=6))
def test_r_sees_only_plain_names(pieces):
    rows = pd.DataFrame({"a": [1.0, 2.0], "b c": ["x'", "print(1)"], "log": [3, 4]})
    try:
        formula = check_formula("yes ~ `b c` + " + " ".join(pieces))
    except StudyError:
        return
    if set(formula.columns) <= {"yes", *rows}:
        frame = model_frame(formula, rows, rows["a"], {})
        assert re.fullmatch(r"yes ~( ([a-z]\w*|[-+*:/^()|\d]))+", frame.formula)
        assert set(re.findall(r"[a-z]\w*", frame.formula)) == set(frame.data)


def test_a_transform_is_part_of_a_variables_name():
    assert str(check_formula("yes ~ scale( age )").predictors[0]) == "scale(age)"
    assert check_formula("yes ~ (1 | id)").units == [Variable("id", "factor")]


def test_checking_imports_neither_pandas_nor_r():
    code = (
        "import sys, ironylab.analysis.formula; sys.exit(bool({'pandas','rpy2'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
