"""Run each student's functions on the scored cases, in a fork. Every grader has to do this much.

It has no sandbox, checks nothing, uses no stand-ins, and writes no feedback.
"""

import contextlib
import gc
import importlib
import multiprocessing
import pickle
import sys
import warnings
from pathlib import Path

LIBRARIES = ["scipy.spatial", "sklearn.decomposition", "sklearn.neighbors"]


def run_student(folder):
    sys.path.insert(0, str(folder))
    for module, function, args in calls:
        with contextlib.suppress(Exception):
            getattr(importlib.import_module(module), function)(*args)


if __name__ == "__main__":
    submissions, calls_file, jobs = sys.argv[1:]
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    gc.disable()
    for library in LIBRARIES:
        importlib.import_module(library)
    calls = pickle.loads(Path(calls_file).read_bytes())
    folders = sorted(Path(submissions).iterdir())
    run_student(folders[0])  # so that the libraries are warm
    for module, _, _ in calls:
        sys.modules.pop(module, None)
    with multiprocessing.get_context("fork").Pool(int(jobs), maxtasksperchild=1) as pool:
        pool.map(run_student, folders, chunksize=1)
