"""Find the cell number and line number of code that this notebook kernel has run."""

import linecache
import sys
from typing import Any


def shell() -> Any:
    """Return IPython's shell, or None outside a notebook."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def place(filename: str, line: int) -> str:
    """Return a position such as `cell [7], line 3`. `filename` is IPython's name for the cell."""
    compiled = "".join(linecache.getlines(filename)).strip()
    parsed = shell().history_manager.input_hist_parsed if shell() else []
    numbers = [n for n, code in enumerate(parsed) if compiled and code.strip() == compiled]
    if not numbers:
        return f"line {line} of its cell"
    typed = shell().history_manager.input_hist_raw[numbers[-1]]
    # IPython does not count the blank lines at a cell's top.
    line += typed.removesuffix(typed.lstrip()).count("\n")
    return f"cell [{numbers[-1]}], line {line}"
