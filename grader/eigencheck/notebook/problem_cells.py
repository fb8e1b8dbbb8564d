"""Show a student's personal problems below the notebook cell that holds their id and answers."""

import contextlib
import os
import sys
from dataclasses import replace
from pathlib import Path

from eigencheck.notebook.session import say, session
from eigencheck.notebook.unsaved import Cells
from eigencheck.problems import answer_check, problem_text
from eigencheck.problems.bank import Bank, VersionLine
from eigencheck.problems.sheet import Sheet, plain_id, practice_number, read_sheets
from eigencheck.selfcheck.handout_folder import HandoutError
from eigencheck.selfcheck.own_problems import ONLY_READ, bank_of, existing_practice, warnings_about
from eigencheck.selfcheck.report import wrap


def show_problems(text: str) -> None:
    """Print how the answers in `text` are parsed, and show the problems for its student id."""
    from IPython.display import Markdown, display

    try:
        sheet, bank = _sheet_and_bank(text)
        if (number := practice_number(sheet.student_id)) is not None:
            version = existing_practice(bank, number)
            verdicts = list(answer_check.practice_verdicts(bank, version, [sheet]))
            caution = "This is a practice version. It does not count."
        elif trouble := answer_check.id_trouble(bank, sheet):
            raise HandoutError(trouble)
        else:
            version, caution = _own_version(bank, sheet), ONLY_READ
            verdicts = list(answer_check.readings(bank, [sheet]))
        problem_text.write_tables(bank, version, Path.cwd())
    except (HandoutError, OSError) as error:
        say(wrap(str(error)))
        return
    if sheet.answers:
        say("\n".join(map(wrap, verdicts)), caution)
    display(Markdown(problem_text.statements(bank, version, with_answer_lines=False)))


def check_if_a_problem(task_id: str) -> bool:
    """Print whether a problem's saved answers can be parsed, and return True.

    If `task_id` is not the id of a problem, print nothing and return False.
    """
    if ".problem_" not in task_id:
        return False
    try:
        folder = session().folder
        bank = bank_of(folder, task_id.partition(".")[0])
        if not (bank and (problems := [each for each in bank.problems if each.id == task_id])):
            return False
        troubles = warnings_about(folder, folder.read(), [replace(bank, problems=problems)])
    except HandoutError as error:
        troubles = [str(error)]
    # For nbgrader's Validate, a cell fails if it writes to stderr.
    fails = troubles and "NBGRADER_EXECUTION" in os.environ
    with contextlib.redirect_stdout(sys.stderr if fails else sys.stdout):
        say(*map(wrap, troubles or [f"The saved answers can be read. {ONLY_READ}"]))
    return True


def unanswered_problems(cells: Cells) -> list[str]:
    """Return warnings about missing or invalid answers and ids in a notebook's scored problems."""
    folder = session().folder
    sheets = [sheet for cell in cells for sheet in read_sheets("this notebook", cell.source)]
    scored = [sheet for sheet in sheets if practice_number(sheet.student_id) is None]
    banks = [bank for module in folder.modules if (bank := bank_of(folder, module)) and bank.key]
    return [
        wrap(f"Warning: {each}") for bank in banks for each in answer_check.troubles(bank, scored)
    ]


def _sheet_and_bank(text: str) -> tuple[Sheet, Bank]:
    sheets, folder = read_sheets("this cell", text), session().folder
    line = VersionLine.read(sheets[0].version) if len(sheets) == 1 else None
    for module in folder.modules:
        if line and module.startswith(line.module):
            bank = bank_of(folder, module)
            if bank and bank.short_name == line.module:
                if not plain_id(sheets[0].student_id):
                    raise HandoutError("Type your id after `Your id:`, and run this cell again.")
                return sheets[0], bank
    raise HandoutError(
        "This cell needs one `Your id` line, and below it the original `Version` line. "
        "Copy those lines from a new handout."
    )


def _own_version(bank: Bank, sheet: Sheet) -> str:
    """Return the student's version of the problems.

    Raise HandoutError if the cell comes from an earlier handout that had different problems.
    """
    version, line = bank.version_of(sheet.student_id), VersionLine.read(sheet.version)
    if not (version and line and version.startswith(line.version)):
        raise HandoutError(
            "This cell is from an earlier handout, which had other problems. Its answers still "
            "count. To see its problems, open it in that handout's folder."
        )
    return version
