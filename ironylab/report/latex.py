"""A table of text as a booktabs table that plain pdflatex compiles."""

import pandas as pd

from ironylab.prose import are_numbers

SPECIAL = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",  # after a line's \\, a bracket or star would be read as its option
    "*": "{*}",
    "–": "--",
    "′": "$'$",
}
SPECIAL |= {c: f"${c}$" for c in "<>|"} | {"−": "$-$", "×": r"$\times$", "±": r"$\pm$"}
SPECIAL |= {"κ": r"$\kappa$", "β": r"$\beta$", "Δ": r"$\Delta$", "ρ": r"$\rho$", "α": r"$\alpha$"}


def escape(text: str) -> str:
    return "".join(SPECIAL.get(character, character) for character in " ".join(text.split()))


def table(cells: pd.DataFrame, caption: str, label: str) -> str:
    numeric = [are_numbers(cells[column]) for column in cells]
    rows = [list(cells.columns), *cells.to_numpy().tolist()]
    header, *body = (" & ".join(map(escape, row)) + r" \\" for row in rows)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{escape(caption)}}}\label{{tab:{label}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join('r' if n else 'l' for n in numeric)}}}",
        *[r"\toprule", header, r"\midrule", *body, r"\bottomrule"],
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
