"""Run the judge inside the container.

The host sends pickles: first the assignment's files, the seed and the number of jobs, then numbered
requests. Replies are lines of JSON, because the host must not unpickle data from the container.
"""

import contextlib
import json
import os
import pickle
import sys
import tempfile
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from eigencheck.runtime.threads import ONE_THREAD, cores
from eigenlings.errors import KitError

if TYPE_CHECKING:
    from eigenlings.intake.submission import Submission
    from eigenlings.marks.results import Result


def serve(requests: IO[bytes], replies: IO[str], folder: Path) -> None:
    from eigenlings.container import shipping
    from eigenlings.judge.pool import local_judge

    lock = threading.Lock()

    def reply(number: int, **answer: str) -> None:
        with lock:
            print(json.dumps({"number": number, **answer}), file=replies, flush=True)

    def grade(submission: "Submission", earlier: "Result | None") -> str:
        result = judge.grade(submission, earlier)
        return "" if result is earlier else result.to_json()

    def serve_one(number: int, kind: str, *request: Any) -> None:
        try:
            result = grade(*request) if kind == "grade" else json.dumps(judge.texts_from(*request))
        except KitError as error:
            reply(number, error=str(error))
        except Exception as error:
            reply(number, error=f"the judge failed: {traceback.format_exception_only(error)[-1]}")
        else:
            reply(number, result=result)

    first, files, seed, jobs = pickle.load(requests)
    shipping.write_files(files, folder)
    judge = local_judge(shipping.shipped_assignment(folder), seed, [folder], min(jobs, cores()))
    # The judge closes before the pool, which stops any grading that is still running.
    with ThreadPoolExecutor(cores()) as pool, judge, contextlib.suppress(EOFError):
        reply(first)
        while True:
            pool.submit(serve_one, *pickle.load(requests))


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    with os.fdopen(os.dup(1), "w") as output, tempfile.TemporaryDirectory() as home:
        os.dup2(2, 1)  # a curriculum may print
        try:
            serve(sys.stdin.buffer, output, Path(home))
        except KitError as failure:
            sys.exit(str(failure))
