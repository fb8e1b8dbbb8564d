"""Check that every variant passes and every mistake is diagnosed, with every seed.

This code comes from the curriculum and is trusted, so it runs directly, without a worker.
"""

import contextlib
import functools
import multiprocessing
import os
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from eigencheck.diagnosis.verdict import assess
from eigencheck.runtime.program import Program
from eigencheck.runtime.threads import cores
from eigencheck.tasks.by_hand import BanWatcher
from eigencheck.tasks.case import Case, Outcome
from eigencheck.tasks.task import Task
from eigenlings.audit.finding import Finding
from eigenlings.content import cases, generated
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import Curriculum
from eigenlings.content.mistakes import known_mistakes


class Awarded(NamedTuple):
    """The parts of a verdict that a mark depends on."""

    share: float
    named: str | None
    explained: bool


@dataclass(frozen=True)
class Specimen:
    label: str
    work: Program
    mistake: str | None


def check(assignment: Assignment, seeds: int) -> Finding:
    tasks = assignment.tasks
    jobs = [(task.id, seed) for task in tasks for seed in [None, *range(seeds)]]
    marks: dict[tuple[str, str, str | None], dict[int | None, Awarded]] = defaultdict(dict)
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(
            cores(), multiprocessing.get_context("spawn"), _quiet, (folder,)
        ) as pool,
    ):
        done = tqdm(
            pool.map(functools.partial(_marks, assignment.curriculum.root), jobs),
            "Seeds",
            len(jobs),
            leave=False,
            disable=None,
        )
        for (task_id, seed), found in zip(jobs, done, strict=True):
            for label, mistake, mark in found:
                marks[task_id, label, mistake][seed] = mark
    problems = [
        f"{task_id}, {label}: {problem}"
        for (task_id, label, mistake), by_seed in marks.items()
        if (problem := _problem(mistake, by_seed))
    ]
    right = sum(mistake is None for _, _, mistake in marks)
    mistakes = {(task_id, mistake) for task_id, _, mistake in marks if mistake}
    agreeing = sum(mark == by[None] for by in marks.values() for mark in by.values()) - len(marks)
    return Finding(
        f"on the public cases and {seeds} seeds: {right} right answers pass, and {len(mistakes)} "
        f"mistakes in {len(marks) - right} forms are diagnosed; public and hidden verdicts "
        f"agree in {agreeing} of {len(marks) * seeds}",
        problems,
    )


def _problem(mistake: str | None, by_seed: dict[int | None, Awarded]) -> str | None:
    def where(seeds: Sequence[int | None]) -> str:
        names = ["the public cases" if seed is None else f"seed {seed}" for seed in seeds]
        return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")

    if odd := [seed for seed, mark in by_seed.items() if (mark.share == 1) == bool(mistake)]:
        return f"{'gets full marks' if mistake else 'loses points'} on {where(odd)}"
    if odd := [seed for seed, mark in by_seed.items() if mark.named != mistake]:
        named = by_seed[odd[0]].named or "no known mistake"
        return f"is diagnosed as {named} instead of {mistake} on {where(odd)}"
    if odd := [seed for seed, mark in by_seed.items() if mark != by_seed[None]]:
        return f"gets different marks on {where(odd)} than on the public cases"
    return None


def _quiet(folder: str) -> None:
    """Silence this process, because variants print, warn and plot."""
    os.chdir(folder)
    os.environ["MPLBACKEND"] = "Agg"
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    warnings.simplefilter("ignore")


_curriculum_at = functools.cache(Curriculum)


def _marks(root: Path, job: tuple[str, int | None]) -> list[tuple[str, str | None, Awarded]]:
    curriculum = _curriculum_at(root)
    task, seed = curriculum.task_named(job[0]), job[1]
    drawn = (
        cases.public_cases(curriculum, task)
        if seed is None
        else cases.scored_cases(curriculum, task, seed)
    )
    mistakes = known_mistakes(curriculum, task)
    found = []
    for specimen in _specimens(curriculum, task):
        with specimen.work.importable(), contextlib.redirect_stderr(None):
            specimen.work.load(task.module)
            verdict = assess(task, drawn, mistakes, functools.partial(_run, specimen.work, task))
        named = " with ".join(verdict.mistakes) or None
        awarded = Awarded(verdict.share, named, verdict.explained)
        found.append((specimen.label, specimen.mistake, awarded))
    return found


def _run(work: Program, task: Task, batch: Sequence[Case]) -> list[Outcome]:
    calls, watch = [case.args for case in batch], BanWatcher(task.by_hand, work.is_students)
    return list(work.call_each(task.module, task.function, calls, watch))


@functools.lru_cache(maxsize=1)
def _specimens(curriculum: Curriculum, task: Task) -> list[Specimen]:
    module = task.module
    rights = {
        f"the {style} variant": t for style, t in generated.variant_styles(curriculum).items()
    }
    rights["the solution"] = {module: curriculum.solution_text(module)}
    if task.function in curriculum.hidden_half(module).steps_of:
        unchanged = {task.function: generated.composed(task, [])}
        rights["the right steps"] = {module: generated.module_text(curriculum, module, unchanged)}
    specimens = [
        Specimen(label, Program(generated.as_sources(texts)), None)
        for label, texts in rights.items()
        if generated.defines(texts, task)
    ]
    for answer in generated.single_mistake_answers(curriculum, task):
        texts = {module: generated.module_text(curriculum, module, {task.function: answer})}
        specimens.append(
            Specimen(answer.label, Program(generated.as_sources(texts)), answer.mistake)
        )
    return specimens
