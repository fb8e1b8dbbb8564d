"""Measure the kit beside its rivals, all in one run. See docs/performance.md."""

import argparse
import os
import pickle
import platform
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from eigencheck.runtime.threads import ONE_THREAD, cores

os.environ.update(ONE_THREAD)

import large_class
import plain_pytest
import review_saves
import rivals
import student_wait
from classes import REALISTIC, SEED, curriculum, make_class, write_class
from measuring import cost_of, spread

from eigenlings.content.cases import scored_cases

# nbgrader's cost for a student does not depend on the class's size, so it gets a small class.
# It takes about as long on this one as `grade` does on 100 students.
RIVAL_CLASS = 7
KIT_COURSE = 41


class Benchmark:
    """Each part is a method that yields measures and their values, once for each round."""

    def __init__(self, folder, size, large):
        self.folder, self.size, self.large = folder, size, large
        self.checks = {t.id: rivals.one_check(t) for t in curriculum.tasks_in(curriculum.core)}
        self.classes = {"correct": make_class(size, 0), "realistic": make_class(size, REALISTIC)}

    def grade(self):
        for name in self.classes:
            # The machine's speed may drift, so stock nbgrader runs both before and after.
            before, ours = self._stock_seconds(name), self._grade(name, cores())
            stock = (before + self._stock_seconds(name)) / 2
            yield f"{name}: stock nbgrader, seconds a student", stock
            yield f"{name}: grade, seconds a student", ours.seconds / self.size
            yield f"{name}: grade's rate over stock's", stock * self.size / ours.seconds
            yield f"{name}: grade, CPU seconds a student", ours.cpu / self.size
            yield f"{name}: the coordinator's share of that", ours.own_cpu / ours.cpu
            yield f"{name}: grade's peak memory, MB", ours.megabytes
            floor = self._floor(name).seconds
            yield f"{name}: the floor's rate over stock's", stock * self.size / floor
            if name == "realistic":
                two = ours if cores() == 2 else self._grade(name, 2)
                one = self._grade(name, 1)
                yield f"{name}: speed-up from one job to two", one.seconds / two.seconds

    def autograde(self):
        for name, students in self.classes.items():
            if not (course := self.folder / f"kit {name}").exists():
                rivals.kit_course(course, students[:KIT_COURSE])
            stock, kit = self._stock_seconds(name), rivals.autograde_seconds(course, "eigenlings")
            yield f"{name}: autograde's rate with the kit over stock's", stock / kit
            if otter := rivals.otter_seconds(self.folder / "otter", students[0], self.checks):
                yield f"{name}: autograde's rate with the kit over otter run's", otter / kit

    def pytest(self):
        yield from plain_pytest.measure(self._new_folder(), self.size).items()

    def student(self):
        folder = self._new_folder()
        validate, pytest, watch = student_wait.waits(folder, self.checks)
        yield "nbgrader validate, seconds", validate
        yield "pytest -k ex1 over nbgrader validate", pytest / validate
        yield "save to verdict over nbgrader validate", watch / validate
        seconds = student_wait.reruns(folder)
        everything = seconds.pop(None)
        for name, pick in [("median", statistics.median), ("slowest", max)]:
            speed_up = everything / pick(seconds.values())
            yield f"learn.py: speed-up with one function changed, {name}", speed_up

    def app(self):
        sizes = [self.large // 10, self.large]
        for measure, times in review_saves.median_seconds(self._new_folder(), sizes).items():
            for size, seconds in zip(sizes, times, strict=True):
                yield f"{size} students: review app, {measure}, ms", 1000 * seconds

    def commands(self):
        yield from large_class.measure(self._new_folder(), self.large).items()

    def _new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def _stock_seconds(self, name):
        if not (course := self.folder / f"stock {name}").exists():
            rivals.stock_course(course, self.classes[name][:RIVAL_CLASS], self.checks)
        return rivals.stock_seconds(course)

    def _floor(self, name):
        calls = [
            (task.module, task.function, case.args)
            for task in curriculum.tasks_in(curriculum.core)
            for case in scored_cases(curriculum, task, SEED)
        ]
        (file := self.folder / "calls.pickle").write_bytes(pickle.dumps(calls))
        script = Path(__file__).with_name("floor.py")
        return cost_of(sys.executable, script, self.folder / name, file, cores())

    def _grade(self, name, jobs):
        if not (submissions := self.folder / name).exists():
            write_class(submissions, self.classes[name])
        shutil.rmtree(out := self.folder / "out", ignore_errors=True)
        options = ["--out", out, "--seed", SEED, "--jobs", jobs]
        return cost_of("eigenlings", "grade", submissions, *options, cwd=self.folder)


PARTS = ["grade", "autograde", "pytest", "student", "app", "commands"]
# These take long, and compare sizes within one round.
ONCE = ["app", "commands"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--large", type=int, default=2000, help="the size of the largest class")
    options = parser.parse_args()
    print(f"{platform.platform()}, {cores()} cores, Python {platform.python_version()}")
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), options.students, options.large)
        for part in options.parts:
            for number in range(1 if part in ONCE else options.rounds):
                print(f"\n{part}, round {number + 1}")
                for measure, value in getattr(benchmark, part)():
                    figures[measure].append(value)
                    print(f"  {measure:66} {value:.3g}", flush=True)
    print("\nMedians, with their range")
    for measure, values in figures.items():
        print(f"  {measure:66} {spread(values)}")


if __name__ == "__main__":
    main()
