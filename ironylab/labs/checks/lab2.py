"""Lab 2: sensitivity against bias."""

from typing import Any

import pandas as pd
import seaborn as sns
from scipy.special import ndtri as z

from ironylab.labs import data
from ironylab.labs.checks.hints import Check, Hint, as_number, behaves, near, plotted
from ironylab.prose import listing
from ironylab.stats import formulas

RATES = [(0.9, 0.2), (0.6, 0.7), (0.99, 0.75)]
ROUNDING = 0.5  # rounded rates move d′ by less than this


def _counts(answers: pd.DataFrame) -> tuple[int, int, int, int]:
    """Hits, misses, false alarms and correct rejections."""
    return tuple(answers.to_numpy().ravel())


def three_rates(answers: pd.DataFrame, hit_rate: Any, false_alarm_rate: Any, accuracy: Any) -> str:
    hits, misses, alarms, rejections = _counts(answers)
    hint = "Divide the yes answers to ironic stories by all the answers in that row."
    near("hit_rate", hit_rate, hits / (hits + misses), hint)
    hint = "Divide the yes answers to the other stories by all the answers in that row."
    near("false_alarm_rate", false_alarm_rate, alarms / (alarms + rejections), hint)
    hint = "Add the hits and the correct rejections, and divide by the number of stories."
    near("accuracy", accuracy, (hits + rejections) / answers.sum().sum(), hint)
    return "Accuracy is one number made from two, and it hides which kind of error was made."


def by_hand(answers: pd.DataFrame, robin_d_prime: Any, robin_criterion: Any) -> str:
    hits, misses, alarms, rejections = _counts(answers)
    rates = hits / (hits + misses), alarms / (alarms + rejections)
    hint = "Look up z for Robin's two rates. Mind the signs: subtracting a negative number adds."
    near("robin_d_prime", robin_d_prime, formulas.d_prime(*rates), hint)
    criterion = formulas.criterion(*rates)
    hint = "Add the two values of z, each with its sign. Then halve the sum, and change its sign."
    near("robin_criterion", robin_criterion, criterion, hint)
    return f"Robin tells the stories apart, and leans to {'yes' if criterion < 0 else 'no'}."


def two_formulas(d_prime: Any, criterion: Any) -> str:
    hint = "Put each rate through `z`, and take the false alarms' from the hits'."
    behaves("d_prime", d_prime, RATES, formulas.d_prime, hint)
    hint = "The formula has a minus sign in front, and needs brackets round the sum."
    behaves("criterion", criterion, RATES, formulas.criterion, hint)
    return "You can now do this for any rater."


def keen_but_wrong(expected_rates: Any, keen_d_prime: Any, keen_criterion: Any) -> str:
    d, c = as_number("keen_d_prime", keen_d_prime), as_number("keen_criterion", keen_criterion)
    people = data.table("table3").query("task == 'irony' and kind == 'human'").iloc[0]
    theirs = expected_rates(people["d_prime"], people["criterion"])["Accuracy"]
    accuracy = expected_rates(d, c)["Accuracy"]
    if d > 6 or abs(c) > 4:
        raise Hint("That is far beyond the sliders. Give the two numbers that stand beside them.")
    if d <= people["d_prime"]:
        raise Hint(f"That rater is no more sensitive. Raise d′ above {people['d_prime']}.")
    if accuracy >= theirs:
        raise Hint(
            f"That rater is right {accuracy:.0%} of the time, and the people {theirs:.0%}. Leave "
            "d′ where it is, and move the criterion well away from the middle."
        )
    return (
        f"More sensitive, yet right {accuracy:.1%} of the time against the people's {theirs:.1%}."
    )


def half_an_answer(corrected: Any) -> str:
    cases = [(0, 80), (1, 80), (0, 20), (1, 20), (0.75, 60)]
    hint = "Use `max` to keep the rate above `0.5 / n`, then `min` to keep it below `1 - 0.5 / n`."
    behaves("corrected", corrected, cases, lambda rate, n: formulas.rate(rate * n, n), hint)
    return "No rate is 0 or 1 any more, so no z is infinite."


def _table3() -> pd.DataFrame:
    table = data.table("table3").rename(index=lambda row: row + 1)
    hits = formulas.rate(table["hit_rate"] * table["n_signal"], table["n_signal"])
    alarms = formulas.rate(table["false_alarm_rate"] * table["n_noise"], table["n_noise"])
    return table.assign(odd=abs(formulas.d_prime(hits, alarms) - table["d_prime"]) > ROUNDING)


def the_odd_rows(odd_rows: Any) -> str:
    table = _table3()
    if not isinstance(odd_rows, list | tuple | set | pd.Index):
        raise Hint("Write the row numbers between square brackets, like this: `[1, 2, 3, 4]`.")
    given = {as_number("odd_rows", row) for row in odd_rows}
    odd = table[table["odd"]]
    if wrong := given - set(odd.index):
        raise Hint(f"Row {min(wrong):g} is not one of them. Compare its two values of d′.")
    if len(given) < len(odd):
        raise Hint(f"You have {len(given)} of the {len(odd)}. Look through all five questions.")
    return f"All belong to {listing(odd['group'].unique())}. What else have they in common?"


def the_slip(z_used: Any) -> str:
    odd = _table3().query("odd")
    used, value = (z(odd["hit_rate"]) - odd["d_prime"]).mean(), as_number("z_used", z_used)
    if abs(value - used) < 0.1:
        return (
            "A z of 0 belongs to a rate of one half: these rows read as if a model with no false "
            "alarm had made one every second time. The paper does not say how that came about."
        )
    raise Hint(
        "Turn the formula round: z(F) = z(H) − d′. Take the printed d′ of one of the four rows."
    )


def own_scatter(scores: pd.DataFrame, bias_plot: Any) -> str:
    title = "Sensitivity against bias"
    hint = 'Draw the table `scores`, with `x="criterion"` and `y="d_prime"`.'
    columns = {"x": "criterion", "y": "d_prime", "hue": "panel"}
    plotted("bias_plot", bias_plot, sns.scatterplot, scores, title, hint, **columns)
    return "Higher is more sensitive, and further left is readier to say yes."


CHECKS: dict[str, Check] = {
    "2.1": three_rates,
    "2.2": by_hand,
    "2.3": two_formulas,
    "2.4": keen_but_wrong,
    "2.5": half_an_answer,
    "2.6": the_odd_rows,
    "2.7": the_slip,
    "2.8": own_scatter,
}
