"""Several threads may read the ledger at once, as in grading and in the review app."""

import subprocess
import sys

# In another process, because the failure is a crash. Each round needs types that are new.
FIRST_READS_AT_ONCE = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import make_dataclass
from eigenlings.ledger.database import from_json

def read(kind):
    barrier.wait()
    return from_json('{"a": {"n": 1}, "b": [{"n": 2}]}', kind).b[0].n

sys.setswitchinterval(1e-6)
barrier = threading.Barrier(2)
with ThreadPoolExecutor(2) as threads:
    for _ in range(400):
        a, b = (make_dataclass(name, [("n", int)]) for name in "AB")
        kind = make_dataclass("Outer", [("a", a), ("b", list[b])])
        assert list(threads.map(read, [kind, kind])) == [2, 2]
"""


def test_two_threads_can_be_the_first_to_read_a_kind_of_record():
    assert subprocess.run([sys.executable, "-c", FIRST_READS_AT_ONCE], check=False).returncode == 0
