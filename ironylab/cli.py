"""The `ironylab` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import io
import sys
import warnings
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ironylab.errors import DryRun, OverBudget, StudyError, show_notes_with
from ironylab.files.project import HOME
from ironylab.run.options import OPTIONS

SURVEY_FOLDER = HOME / "runs" / "survey"

RUN = """Run notebooks with papermill. With no options, the project's own results are refreshed in
place; with any, they go to --out or to a folder under runs/. A step is run only if something that
it depends on has changed.

  ironylab run                                   the whole study, from recorded answers
  ironylab run 04 -p threshold 0.6               signal detection with another threshold
  ironylab run --model paper --dry-run           what the paper's ten models would cost
  ironylab run --model openai/gpt-4o --out mine  ask a model (needs OPENAI_API_KEY)
  ironylab run --humans export.csv --out mine    analyse your own participants
  ironylab run --humans export.csv --group-by group --reference native --out mine
                                                 compare groups of them
  ironylab run --humans export.csv --model-ratings models.csv --out mine
                                                 compare them with answers got elsewhere
"""
INIT = """Make a project folder: the notebooks, the design, the stories and the recorded answers.

  ironylab init my-study                         then: cd my-study && ironylab run
  ironylab init .                                after an upgrade, renew this project's notebooks
"""
EXAMPLES = """examples:
  ironylab init my-study                         make a project folder
  ironylab run                                   run the study in it, and write report.html
  ironylab run --help                            each command has examples of its own
"""
SURVEY = """Write the questionnaires and codebooks: for Qualtrics, to paste, and as a web page.

  ironylab survey --language zh --consent consent.txt --out my-survey
  ironylab survey --completion-code C1A2B3C4     for a study on Prolific
"""
COLLECT = """Serve a questionnaire, deal out its lists evenly, and save every answer as it arrives.

  ironylab collect my-survey --out answers       then: ironylab run --humans answers
  ironylab collect my-survey/validation --out valence --host 0.0.0.0
"""
ERASE = """Erase one person's answers and id from a log of `ironylab collect`, for good.

  ironylab erase answers 5f3c9e7a1b2d4c6e8a0b1c2d
"""
INSPECT = """Say what an export holds: its format, its respondents and its rating columns.

  ironylab inspect export.xlsx --codebook codebook.csv
"""
SHARE = """Write a folder for a journal or OSF: de-identified ratings, the design and stories, an R
script that refits the main models, and a Word file with the method and tables.

  ironylab share results --out osf
"""
LAB = """Write the labs' hand-out folder, which needs no R, torch, litellm, key or network.

  ironylab lab --out handout                     with the shipped data
  ironylab lab --out handout --ratings answers   with the class's own ratings
  ironylab lab --progress journals               how they got on, from their my_cells.log files
"""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ironylab",
        description="Compare how people and language models judge irony.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"ironylab {version('ironylab')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Any, summary: str, description: str) -> Any:
        layout = argparse.RawDescriptionHelpFormatter
        own = commands.add_parser(
            action.__name__,
            help=summary,
            description=description,
            formatter_class=layout,
            allow_abbrev=False,
        )
        own.set_defaults(action=action)
        return own.add_argument

    def flags(add: Any, names: Iterable[str]) -> None:
        """Add the flags of these options of a run. Each is None unless it is given."""
        for name in names:
            option, how = OPTIONS[name], dict[str, Any]()
            if option.kind is bool:
                how = {"action": "store_const", "const": True}
            elif option.several:
                how = {"action": "extend", "nargs": "+"}
            elif option.kind == list[str]:
                how = {"action": "append"}
            elif name == "edition":
                how = {"type": int, "choices": [1, 2]}
            add(f"--{name.replace('_', '-')}", help=option.flag, metavar=option.metavar, **how)

    add = command(init, "make a project folder", INIT)
    add("folder", type=Path, metavar="DIR", help="a new or empty folder, or a project to renew")

    add = command(run, "run the study's notebooks", RUN)
    add("steps", nargs="*", metavar="STEP", help="such as 04, or 03b; what it reads is made first")
    add("--all", action="store_true", help="run every notebook that suits the study")
    add("-p", nargs=2, action="append", metavar=("NAME", "VALUE"), help="set a notebook parameter")
    add("--force", action="store_true", help="run steps even if they are up to date")
    add("--jobs", type=_count, metavar="N", help="steps at once (default: the cores, up to 4)")
    flags(add, [name for name, option in OPTIONS.items() if option.flag])

    add = command(survey, "write questionnaires", SURVEY)
    add("--out", type=Path, default=SURVEY_FOLDER, metavar="DIR", help="default: runs/survey")
    flags(add, ["study", "stimuli", "edition", "language", "encoding"])
    add("--consent", default="", metavar="FILE", help="your consent text")
    add(
        "--words",
        default="",
        metavar="FILE",
        help="other wording, laid out like data/survey/en.yml",
    )
    add("--completion-url", metavar="URL", help="where those go who finish, such as to Prolific")
    add("--completion-code", metavar="CODE", help="shown to those who finish")
    add("--decline-url", metavar="URL", help="where those go who decline or withdraw")

    add = command(collect, "serve a questionnaire and save its answers", COLLECT)
    add(
        "folder",
        nargs="?",
        type=Path,
        default=SURVEY_FOLDER,
        metavar="SURVEY",
        help="what `ironylab survey` wrote (default: runs/survey)",
    )
    add("--out", type=Path, metavar="DIR", help="where answers go (default: under data/raw)")
    add(
        "--host",
        default="127.0.0.1",
        help="0.0.0.0 lets other machines in (default: this one only)",
    )
    add("--port", type=int, default=8000, help="default: 8000")

    add = command(erase, "erase one person's answers from what was collected", ERASE)
    add("answers", type=Path, metavar="DIR", help="where `ironylab collect` saved the answers")
    add("id", metavar="ID", help="the id in the person's link, or their `participant` in the log")

    add = command(inspect, "describe an export, and draft its codebook", INSPECT)
    add("file", metavar="FILE", help="an export, or a folder of them")
    add("--codebook", type=Path, metavar="FILE", help="write a codebook to complete")
    flags(add, ["encoding"])

    add = command(share, "write a folder of data, materials and methods to publish", SHARE)
    add("results", type=Path, metavar="RESULTS", help="a folder that `ironylab run` wrote")
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--own-stimuli", action="store_true", help="the texts given with --stimuli are yours")

    add = command(lab, "write the hand-out folder of the three labs", LAB)
    add(
        "--out", type=Path, default=HOME / "runs" / "labs", metavar="DIR", help="default: runs/labs"
    )
    add(
        "--ratings",
        "--humans",
        action="extend",
        nargs="+",
        metavar="FILE",
        help="the class's answers",
    )
    flags(add, ["codebook", "encoding", "edition"])
    add("--solutions", action="store_true", help="add the solved notebooks")
    add("--progress", type=Path, metavar="DIR", help="sum up the journals that students handed in")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def init(folder: Path) -> None:
    from ironylab.run.scaffold import create

    if create(folder):
        print(f"The project is in {folder}. Go there, and type: ironylab run")
    else:
        print("The notebooks are up to date. The design, data and logs are as they were.")


def run(steps: list[str], all: bool, force: bool, p: Any = (), **options: Any) -> None:
    from ironylab.run import runner

    jobs = options.pop("jobs", None)
    out = runner.run(steps, options, dict(p), jobs, force, everything=all)
    print(f"Results are in {out}; start with report.html.")


def survey(out: Path, consent: str = "", words: str = "", **options: Any) -> None:
    from ironylab.survey.write import write_surveys

    still_to_do = write_surveys(out, options, words, consent)
    print(f"The questionnaires are in {out}.", *still_to_do, sep="\n")


def collect(folder: Path, host: str, port: int, out: Path | None = None) -> None:
    from ironylab.survey import server
    from ironylab.survey.questionnaire import read_questionnaire

    if folder == SURVEY_FOLDER and not folder.exists():
        survey(folder)
    questionnaire = read_questionnaire(folder)
    server.collect(questionnaire, out or HOME / "data" / "raw" / questionnaire["name"], host, port)


def erase(answers: Path, id: str) -> None:
    from ironylab.prose import count
    from ironylab.survey.server import erase_person

    print(f"Erased {count(erase_person(answers, id), 'sitting')}.")
    print("Results made from this log still hold those ratings until you run them again.")


def inspect(file: str, codebook: Path | None = None) -> None:
    from ironylab.readers.inspect import describe, write_draft

    lines, draft = describe(file)
    print(*lines, sep="\n")
    if codebook:
        write_draft(draft, codebook)
        print(f"In {codebook}, fill in story, condition and task, or set role to ignore.")


def share(results: Path, out: Path, own_stimuli: bool) -> None:
    from ironylab.run import share

    share.share(results, out, own_stimuli)
    print(f"The dataset is in {out}. Read it through before you publish it.")


def lab(out: Path, progress: Path | None = None, **options: Any) -> None:
    from ironylab.labs.handout import write_handout
    from ironylab.labs.progress import describe_progress

    if progress and any(options.values()):
        raise StudyError("--progress writes no hand-out; give it without other options.")
    print(*(describe_progress(progress) if progress else write_handout(out, **options)), sep="\n")


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected, Windows has no way to write d′
            stream.reconfigure(encoding="utf-8")
    # With JupyterLab installed, nbformat would spend 1.5 s on a grammar of addresses it never uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    arguments = vars(build_parser().parse_args(argv))
    action = arguments.pop("action")
    try:
        with warnings.catch_warnings():
            show_notes_with(lambda note: print(f"note: {note}", flush=True))
            # A run hands the encoding on to its notebooks; the others read the files themselves.
            if action is not run and (encoding := arguments.pop("encoding", None)):
                from ironylab.files.text import use_encoding

                use_encoding(encoding)
            action(**{name: value for name, value in arguments.items() if value is not None})
    except DryRun as estimate:
        print(estimate)
    except StudyError as error:
        print(f"ironylab: {error}", file=sys.stderr)
        return 3 if isinstance(error, OverBudget) else 1
    except BrokenPipeError:  # as in `ironylab inspect FILE | head`
        return 141
    except OSError as error:
        print(f"ironylab: {error.filename or 'error'}: {error.strerror}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("ironylab: interrupted; the same command resumes from the log.", file=sys.stderr)
        return 130
    return 0
