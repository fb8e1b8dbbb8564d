"""The least that grading could cost: the scored calls, made directly in one warm process."""

import contextlib
import copy
import time
import warnings

from eigenlings import cases, curriculum


def floor_seconds(students, seed):
    """CPU seconds for one student."""
    tasks = curriculum.tasks_in(curriculum.all_modules())
    calls = {task: [case.args for case in cases.scored_cases(task, seed)] for task in tasks}
    total = 0.0
    for texts in students:
        modules = {module: {} for module in texts}
        for module, text in texts.items():
            exec(text, modules[module])
        copies = copy.deepcopy(list(calls.values()))
        with warnings.catch_warnings(action="ignore"):
            started = time.process_time()
            for task, arguments in zip(tasks, copies, strict=True):
                for args in arguments:
                    with contextlib.suppress(Exception):
                        modules[task.module][task.function](*args)
            total += time.process_time() - started
    return total / len(students)
