"""Add a module to your curriculum, from a template or from your solution and pytest files."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from eigenlings.commands import options as shared
from eigenlings.errors import UsageError
from eigenlings.text.printable import counted


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder", type=shared.path, metavar="DIR", help="the curriculum, which is created if needed"
    )
    add("module", metavar="MODULE", help="a name such as unit1_topic")
    add("--from", type=shared.path, dest="solution", metavar="FILE.py", help="your solution")
    add(
        "--tests",
        type=shared.path,
        nargs="+",
        action="extend",
        metavar="FILE",
        help="its pytest files or their folder, which become hidden checks",
    )


def run(options: Namespace) -> Iterable[str]:
    if bool(options.solution) != bool(options.tests):
        raise UsageError("--from and --tests go together; give the solution and its pytest files")
    return _add_existing(options) if options.solution else _add_example(options)


def _add_example(options: Namespace) -> Iterable[str]:
    from eigenlings.content.scaffold import add_module

    files = add_module(options.folder, options.module)
    yield f"Added {options.module} to {options.folder}. It is a working example. Edit these files:"
    yield from (f"  {name}" for name in files)
    yield f"Then check it: eigenlings audit --curriculum {shlex.quote(str(options.folder))}"


def _add_existing(options: Namespace) -> Iterable[str]:
    from eigenlings.content.curriculum import Curriculum
    from eigenlings.content.scaffold import add_existing

    module, folder = options.module, shlex.quote(str(options.folder))
    files = add_existing(options.folder, module, options.solution, options.tests)
    curriculum = Curriculum(options.folder)
    tasks, stubs = curriculum.tasks_of(module), curriculum.stubs(module)
    count = counted(len(tasks), "hidden test")
    points = sum(task.points for task in tasks)
    yield f"Added {module} to {options.folder}, with {count} worth {points:g} points:"
    yield from (f"  {name}" for name in files)
    yield f"Students write: {', '.join(stubs.to_write())}"
    if values := stubs.values_to_fill_in():
        yield (
            f"Students also set these variables: {', '.join(values)}. To give students a "
            "variable's value instead, add `# given` to the first line of its assignment in "
            "the solution."
        )
    yield f"Check it:    eigenlings audit --curriculum {folder}"
    yield f"Hand it out: eigenlings handout handout --curriculum {folder}"
