"""Handle library-specific behaviour: containers, settings, plots and slow imports.

Other files of the engine know only numpy. No library is imported unless the student's code names
it.
"""

import contextlib
import functools
import importlib
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

# Each value completes the sentence "It returns ...".
CONTAINERS = {
    "matrix": "an np.matrix",
    "pandas": "a pandas object",
    "list": "a list",
    "complex": "an array of complex type",
    "axes": "an array with a spare axis",
    "other": "an unusual container",
}


def parts_to_warm(texts: Iterable[str], libraries: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the slow-loading parts of the `libraries` that the texts import."""
    imports = "\n".join(line for text in texts for line in text.split("\n") if "import" in line)
    known = {"numpy": ["numpy.linalg", "numpy.random"], **libraries}
    return [part for name, parts in known.items() if name in imports for part in parts]


@functools.cache
def preload(part: str) -> None:
    """Import a module, or run a library's warm-up code, before a student's clock starts.

    A failed import is ignored here. The student's own import reports it later.
    """
    is_module = all(name.isidentifier() for name in part.split("."))
    # Hide pandas only during imports: a fit in scikit-learn 1.5 fails while it is hidden.
    hides_pandas = is_module and "sklearn" in part
    with (
        contextlib.suppress(ImportError),
        without_pandas() if hides_pandas else contextlib.nullcontext(),
    ):
        if is_module:
            importlib.import_module(part)
        else:
            exec(part, {})


@contextlib.contextmanager
def without_pandas() -> Iterator[None]:
    """Hide pandas during an import of scikit-learn.

    Before 1.10, scikit-learn imports pandas unnecessarily. That takes a fifth of scikit-learn's
    import time.
    """
    hidden = sys.modules.setdefault("pandas", None) is None  # type: ignore[arg-type]
    try:
        yield
    finally:
        if hidden:
            del sys.modules["pandas"]


def unusual_container(value: Any) -> str:
    """Return the key in CONTAINERS for the type of `value`, or "" if the type is the usual one."""
    if type(value) is np.ndarray:
        return "complex" if value.dtype.kind == "c" else ""
    if isinstance(value, tuple):
        return next(filter(None, map(unusual_container, value[:10])), "")
    if isinstance(value, np.matrix):
        return "matrix"
    if isinstance(value, list):
        return "list"
    if type(value).__module__.startswith("pandas"):
        return "pandas"
    return "other" if hasattr(value, "toarray") or isinstance(value, Iterator) else ""


def like(model: Any, value: Any) -> Any:
    """Return a writable copy of `value`, in the same kind of container as `model`."""
    if isinstance(value, tuple):
        fits = isinstance(model, tuple | list) and len(model) == len(value)
        parts = list(map(like, model if fits else [None] * len(value), value))
        return type(model)(*parts) if fits and hasattr(model, "_fields") else tuple(parts)
    if not isinstance(value, np.ndarray):
        return value
    value, pandas = value.copy(), sys.modules.get("pandas")
    if isinstance(model, np.matrix):
        is_column = value.ndim == 1 and model.shape[1] == 1
        return np.asmatrix(value[:, None] if is_column else value)
    if pandas and isinstance(model, pandas.DataFrame | pandas.Series):
        return pandas.DataFrame(value) if value.ndim == 2 else pandas.Series(value)
    return value.tolist() if isinstance(model, list) else value


def without_rendering() -> list[tuple[Any, str, Any]]:
    """Return the matplotlib attributes to replace, so that no plot is drawn or waited for."""
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return []
    matplotlib = sys.modules["matplotlib"]
    idle = {
        pyplot: ("show", "pause", "draw", "waitforbuttonpress", "ion"),
        pyplot.Figure: ("show", "tight_layout", "waitforbuttonpress"),
        matplotlib.backend_bases.FigureCanvasBase: ("draw_idle", "start_event_loop"),
        matplotlib: ("use",),
    }
    replaced = [(owner, name, _nothing) for owner, names in idle.items() for name in names]
    return [*replaced, (pyplot.Figure, "savefig", _save_nothing)]


def _nothing(*args: object, **options: object) -> None:
    pass


def _save_nothing(figure: object, fname: object = None, **options: object) -> None:
    if isinstance(fname, str | os.PathLike):
        with contextlib.suppress(OSError):  # the folder may exist only on the student's computer
            Path(fname).open("ab").close()


def open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def close_figures(but: set[int]) -> None:
    for number in open_figures() - but:
        sys.modules["matplotlib.pyplot"].close(number)


class LibrarySettings:
    """The library settings that a module's top-level code changes.

    The settings apply only while that module's code runs.
    """

    def __init__(self) -> None:
        self._numpy: Any = {"all": "warn", "under": "ignore"}
        self._filters: list[Any] = []
        self._sklearn: dict[str, Any] = {}

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Record the settings that change inside the `with` block, and undo them afterwards."""
        filters, config = list(warnings.filters), _sklearn_config()
        with np.errstate(**self._numpy):
            yield
            self._numpy = np.geterr()
        self._filters = [added for added in warnings.filters if added not in filters]
        for added in self._filters:
            warnings.filters.remove(added)  # type: ignore[attr-defined]
        if changed := _sklearn_config():
            usual = config or _sklearn_defaults()
            self._sklearn = {key: value for key, value in changed.items() if value != usual[key]}
            sys.modules["sklearn"].set_config(**usual)

    def applied(self) -> contextlib.AbstractContextManager[object]:
        # This runs for every call, so skip the rest where only numpy's settings apply.
        if not (self._filters or self._sklearn):
            return np.errstate(**self._numpy)
        with contextlib.ExitStack() as stack:
            stack.enter_context(np.errstate(**self._numpy))
            stack.enter_context(warnings.catch_warnings())
            warnings.filters[:0] = self._filters  # type: ignore[index]
            if self._sklearn:
                stack.enter_context(sys.modules["sklearn"].config_context(**self._sklearn))
            return stack.pop_all()


def _sklearn_config() -> dict[str, Any]:
    return sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}


def _sklearn_defaults() -> dict[str, Any]:
    """Return scikit-learn's default settings. Each new thread starts with them."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and seldom needed

    with ThreadPoolExecutor(1) as new_thread:
        return new_thread.submit(_sklearn_config).result()
