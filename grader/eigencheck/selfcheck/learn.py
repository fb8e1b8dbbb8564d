"""Run the commands of a handout's learn.py."""

import argparse
import contextlib
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from eigencheck.selfcheck import own_problems
from eigencheck.selfcheck.backups import BACKUPS
from eigencheck.selfcheck.checker import Checker, Terminal
from eigencheck.selfcheck.handout_folder import Folder, HandoutError
from eigencheck.selfcheck.hints import next_hint
from eigencheck.selfcheck.pack import ARCHIVE, pack
from eigencheck.selfcheck.progress import Progress
from eigencheck.selfcheck.watch import WatchLoop
from eigencheck.selfcheck.work_files import carry, reset
from eigencheck.tasks.task import Task, short_name


def main(root: Path) -> int:
    options = _parser().parse_args()
    terminal = Terminal()
    try:
        for line in _run(Folder(root), options):
            terminal.write(f"{line}\n")
        return 0
    except HandoutError as error:
        line, status = str(error), 2
    except OSError as error:
        line, status = f"{error.filename}: {error.strerror}.", 1
    except KeyboardInterrupt:
        line, status = "", 130
    terminal.write(f"{line}\n")
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python learn.py", description="With no command: your progress, and the next thing to do."
    )
    add = parser.add_subparsers(dest="command").add_parser
    add("watch", help="check again each time you save")
    add("hint", help="give one more hint").add_argument(
        "name", nargs="?", help="a function or a module (default: the next thing to do)"
    )
    add("pack", help=f"put your work in {ARCHIVE}, and predict its mark")
    add("reset", help=f"start a module again, with a backup in {BACKUPS}").add_argument(
        "name", help="a module's full name, or its prefix, such as ex3"
    )
    add("carry", help="copy in your modules of an earlier assignment").add_argument(
        "folder", type=Path, help="that assignment's folder"
    )
    add("start", help="create your personal problems in problems/").add_argument(
        "id", nargs="+", help="your student id"
    )
    add("problems", help="show how your answers to your own problems are read")
    practice = add("practice", help="create practice problems, or check your answers to them")
    practice.add_argument("name", help="a module's full name, or its prefix, such as ex3")
    practice.add_argument("number", type=int, nargs="?", default=1, help="which version")
    return parser


def _run(folder: Folder, options: argparse.Namespace) -> Iterable[str]:
    match options.command:
        case "watch":
            WatchLoop(folder).run()
            return []
        case "pack":
            return pack(folder)
        case "carry":
            return carry(folder, options.folder.expanduser())
        case "reset":
            return reset(folder, _module_named(folder, options.name))
        case "start":
            return own_problems.start(folder, " ".join(options.id))
        case "problems":
            return own_problems.report(folder)
        case "practice":
            module = _module_named(folder, options.name)
            return own_problems.practice(folder, module, options.number)
    with contextlib.closing(Checker(folder, Terminal(), use_cache=True)) as checker:
        checker.prepare()
        progress = Progress(folder, checker)
        if options.command == "hint":
            task = _task_for_hint(folder, progress, options.name)
            return [next_hint(folder.root, task) if task else "Those functions are already right."]
        progress.check_all()
        has_hint = (upcoming := progress.next_up()) and upcoming[0].hints
        advice = ["\nFor a hint: python learn.py hint"] if has_hint else []
        return [progress.screen(), *advice]


def _task_for_hint(folder: Folder, progress: Progress, name: str | None) -> Task | None:
    if name is None:
        upcoming = progress.next_up()
        return upcoming[0] if upcoming else None
    for module in folder.modules:
        for task in folder.tasks_of(module):
            if name.rpartition(".")[2].lower() == task.function.lower():
                return task
    reports = progress.reports(_module_named(folder, name, "function or module"))
    return next((folder.task(r.fix_first or r.id) for r in reports if r.status != "passed"), None)


def _module_named(folder: Folder, name: str, kind: str = "module") -> str:
    """Find a module by its name, its first word or the path of its file."""
    wanted = PureWindowsPath(name).name.lower().removesuffix(".py").removesuffix(".ipynb")
    short = {short_name(module): module for module in folder.modules}
    if wanted in folder.modules:
        return wanted
    if wanted not in short:
        raise HandoutError(f"There is no {kind} {name!r}. The modules are {', '.join(short)}.")
    return short[wanted]
