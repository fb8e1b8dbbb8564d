"""Grade a class with the hidden checks."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace

from eigenlings.commands import options as shared


def add_options(parser: ArgumentParser) -> None:
    add, path = parser.add_argument, shared.path
    add("submissions", type=path, metavar="SUBMISSIONS", help="a folder, or a bulk zip")
    add("--out", type=path, metavar="DIR", help="default: `out` in the settings, or marks/NAME")
    shared.add_assignment(parser)
    shared.add_settings(parser)
    add("--seed", type=int, metavar="N", help="seed of the cases, kept for later (default: secret)")
    add("--jobs", type=shared.count, metavar="N", help="parallel jobs (default: one per core)")
    add(
        "--gradebook",
        type=path,
        metavar="FILE",
        help="Moodle's grading worksheet, or another platform's export of grades, to fill in",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--container", action="store_true", help="grade in Docker or Podman, as on a Mac")
    add(
        "--no-sandbox",
        action="store_true",
        help="run students' code with full access to your files",
    )


def run(options: Namespace) -> Iterable[str]:
    from eigenlings.content.assignment import DEFAULT_NAME, Assignment
    from eigenlings.content.settings import read_settings
    from eigenlings.grading.grade_class import grade_class
    from eigenlings.grading.select_assignment import SettingsFile

    if path := shared.settings_file(options, options.submissions):
        yield f"Settings: {path}"
    settings = read_settings(path, shared.named_curriculum(options))

    def named(name: str | None) -> Assignment:
        # If the settings list assignments, an unknown name on the command line is refused.
        may_be_new = name != options.assignment or set(settings.assignments) == {DEFAULT_NAME}
        if name and name not in settings.assignments and may_be_new and not options.modules:
            found = settings.assignment(name, settings.default.curriculum.core)
            found = replace(found, chosen_modules=None)
        else:
            found = settings.assignment(name, options.modules)
        found = replace(found, container=True) if options.container else found
        seed = found.seed if options.seed is None else options.seed
        return replace(found, seed=seed, sandbox=found.sandbox and not options.no_sandbox)

    yield from grade_class(
        options.submissions,
        options.out,
        named(options.assignment),
        options.jobs,
        options.gradebook,
        None if options.assignment else named,
        SettingsFile(path, settings.assignments, bool(options.settings)) if path else None,
    )
