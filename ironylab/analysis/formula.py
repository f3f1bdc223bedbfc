"""Users' model formulas, parsed here so that R is given nothing but names and model terms.

The runner checks a formula before any step, so this module imports neither pandas nor R.
"""

import re
from typing import NamedTuple, NoReturn

from ironylab.errors import StudyError

EXAMPLE = "yes ~ condition + (1 + condition | rater) + (1 + condition | story)"
TRANSFORMS = ["factor", "scale", "log", "sqrt"]
ORDERED = "ordered"  # around the response, it asks for an ordinal model
ANSWER = "answer"  # as a response, the rating on its own scale; as a predictor, the user's column
OPERATORS = ["+", "-", "*", "/", ":"]
TOKEN = re.compile(r"[^\W\d][\w.]*|`[^`]+`|[0-9]+|\|\||\S")
NAME = re.compile(r"[^\W\d][\w.]*|`[^`]+`")
MOST_TOKENS = 300  # which also bounds the parser's depth


class Variable(NamedTuple):
    column: str
    transform: str = ""

    def __str__(self) -> str:
        return f"{self.transform}({self.column})" if self.transform else self.column


class Formula(NamedTuple):
    text: str
    response: Variable
    terms: list[str | Variable]  # the right side in order: operators, numbers and variables
    predictors: list[Variable]  # fixed effects and random slopes
    units: list[Variable]  # what stands after a bar

    @property
    def covariates(self) -> list[str]:
        """The columns on the right side."""
        return [variable.column for variable in self.predictors + self.units]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([self.response.column, *self.covariates]))

    @property
    def measured(self) -> str:
        """The column from which the response comes. A user's own `answer` never replaces ours."""
        return "rating" if self.response.column == ANSWER else self.response.column


def check_formula(text: str) -> Formula:
    """A formula's parts. Anything but column names and lme4's model terms is refused."""
    return _Parser(text).formula()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = TOKEN.findall(text)
        self.terms: list[str | Variable] = []
        self.predictors: list[Variable] = []
        self.units: list[Variable] = []

    def refuse(self, problem: str) -> NoReturn:
        shown = " ".join(self.text.split())[:200]
        raise StudyError(f"The formula '{shown}' {problem}. An example: {EXAMPLE}")

    def unexpected(self, wanted: str) -> NoReturn:
        found = f"has '{self.next[:30]}'" if self.tokens else "ends"
        self.refuse(f"{found} where {wanted} should be")

    @property
    def next(self) -> str:
        return self.tokens[0] if self.tokens else ""

    def keep(self, *allowed: str) -> bool:
        """Pass the next token on, if it is one of these."""
        found = self.next in allowed
        if found:
            self.terms.append(self.tokens.pop(0))
        return found

    def formula(self) -> Formula:
        if len(self.tokens) > MOST_TOKENS:
            self.refuse("is too long")
        if self.tokens.count("~") != 1 or self.next == "~":
            self.refuse("needs one response, one ~, and then its predictors")
        response = self.variable([ORDERED, *TRANSFORMS])
        if self.next != "~":
            self.unexpected("the ~")
        self.tokens.pop(0)
        self.expression(random=True)
        if self.next in ("|", "||"):
            self.refuse("needs parentheses round a random term")
        if self.tokens:
            self.unexpected("one of + - * / : ^")
        formula = Formula(self.text, response, self.terms, self.predictors, self.units)
        if response.column in formula.covariates and response.column != ANSWER:
            self.refuse(f"has {response.column} on both sides")
        return formula

    def expression(self, random: bool) -> None:
        """`random` is whether a random term may stand here: alone, between plus signs."""
        before = "-" if self.keep("-") else "+"
        while True:
            if self.operand(random and before == "+") and self.next not in ("+", "-", ""):
                self.unexpected("a + after a random term")
            if self.keep("^") and not self.keep(*"23456789"):
                self.unexpected("a power from 2 to 9")
            before = self.next
            if not self.keep(*OPERATORS):
                return

    def operand(self, random: bool) -> bool:
        """Read a number, a variable or a bracket, and say if it was a random term."""
        if self.keep("0", "1"):
            return False
        if not self.keep("("):
            variable = self.variable(TRANSFORMS)
            self.predictors.append(variable)
            self.terms.append(variable)
            if self.next == "^":  # R would silently read x^2 as x
                self.refuse(f"raises {variable} to a power; add a column that holds the power")
            return False
        self.expression(random=False)
        is_random = self.keep("|", "||")
        if is_random:
            if not random:
                self.refuse("has a random term inside another term; add it with a + instead")
            self.unit()
            while self.keep(":", "/"):
                self.unit()
        if not self.keep(")"):
            self.unexpected("a closing parenthesis")
        return is_random

    def unit(self) -> None:
        unit = Variable(self.variable(["factor"]).column, "factor")
        self.units.append(unit)
        self.terms.append(unit)

    def variable(self, transforms: list[str]) -> Variable:
        name = self.name()
        if self.next != "(":
            return Variable(name)
        if name not in transforms:
            allowed = ", ".join(f"{transform}()" for transform in transforms)
            self.refuse(f"calls {name[:30]}(), but only columns and {allowed} may stand there")
        self.tokens.pop(0)
        column = self.name()
        if self.next != ")":
            self.refuse(f"gives {name}() more than one column's name")
        self.tokens.pop(0)
        return Variable(column, name)

    def name(self) -> str:
        if not NAME.fullmatch(self.next):
            self.unexpected("a column's name")
        return self.tokens.pop(0).strip("`")
