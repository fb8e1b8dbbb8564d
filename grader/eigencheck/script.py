"""Run an exercise as a script: list the missing functions, and run the experiments."""

import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from eigencheck.experiment import ExperimentRunner
from eigencheck.selfcheck.handout_folder import lesson_path
from eigencheck.tasks.task import PUBLIC, declared_modules, short_name


def main(namespace: Mapping[str, Any]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A folder's name, or a student's output, may have characters that the console cannot show.
        sys.stdout.reconfigure(errors="backslashreplace")
    file = Path(namespace["__file__"]).resolve()
    runner = _runner_for(file, namespace)
    if runner is None:
        print(f"{file.name} matches no exercise in {file.parents[1] / PUBLIC}.")
        print("Keep it in the handout's exercises folder, under the name that it came with.")
        return
    functions = runner.functions()
    missing = runner.unwritten(functions)
    written = len(functions) - len(missing)
    print(f"{runner.module}: {written} of {len(functions)} functions written.")
    for name in missing:
        print(f"  not started: {name}")
    if missing == functions:
        lesson = lesson_path(runner.root, runner.module)
        print(f"Read {lesson}, write the first function, and run this file again.")
        return
    try:
        for experiment in runner.experiments():
            runner.run(experiment)
    except KeyboardInterrupt as stop:
        print("\nInterrupted.", *getattr(stop, "__notes__", []))
        raise SystemExit(130) from None
    name = short_name(runner.module)
    print(f"\nThis shows what your code does. To check if it is right: pytest -k {name}")


def _runner_for(file: Path, namespace: Mapping[str, Any]) -> ExperimentRunner | None:
    """Return the runner for the file's module. A renamed file is recognised by its functions."""
    root = file.parents[1]
    runners = {
        name: ExperimentRunner(root, name, namespace) for name in declared_modules(root / PUBLIC)
    }
    if file.stem in runners:
        return runners[file.stem]
    defined = {
        name
        for name, value in namespace.items()
        if getattr(value, "__module__", None) == namespace["__name__"]
    }
    matches = {
        name: len(defined.intersection(runner.functions())) for name, runner in runners.items()
    }
    return runners[max(matches, key=matches.__getitem__)] if any(matches.values()) else None
