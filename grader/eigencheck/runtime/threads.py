"""Set how many threads and processes grading and the self-check use."""

import os

# To be set before numpy is imported. A process that forks must have no thread pool.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# For the process that runs a student's code: one thread, no further processes, and no screen.
WORKER_ENVIRONMENT = {
    **ONE_THREAD,
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # or each thread would take 64 MB of the memory limit
}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
