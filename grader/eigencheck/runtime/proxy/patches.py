"""Repeat in the worker the patches that a test applies to a library, such as `random.random`."""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from eigencheck.runtime.surroundings import replaced

_ABSENT = object()
# The streams are forwarded separately, and patching the others would break the worker.
_NOT_REPEATED = {"stdout", "stderr", "stdin", "modules", "path"}


class Patches:
    """Tracks the library attributes that the tests patch."""

    def __init__(self) -> None:
        # By module and name: the original, and the value that the worker has now.
        self._followed: dict[tuple[str, str], tuple[Any, Any]] = {}

    @contextlib.contextmanager
    def noticed(self) -> Iterator[None]:
        """Track the targets of `mock.patch` and `monkeypatch.setattr`, inside the `with` block."""
        from unittest import mock

        import pytest

        enter, set_attribute = mock._patch.__enter__, pytest.MonkeyPatch.setattr

        def noticed_enter(patch: Any) -> Any:
            self._follow(patch.getter(), patch.attribute)
            return enter(patch)

        def noticed_setattr(monkeypatch: Any, target: Any, *rest: Any, **options: Any) -> None:
            if isinstance(target, str):
                from _pytest.monkeypatch import derive_importpath

                self._follow(*reversed(derive_importpath(target, raising=False)))
            else:
                self._follow(target, options.get("name") or rest[0])
            set_attribute(monkeypatch, target, *rest, **options)

        hooks = [(mock._patch, "__enter__", noticed_enter)]
        with replaced([*hooks, (pytest.MonkeyPatch, "setattr", noticed_setattr)]):
            yield

    def events(self) -> Iterator[tuple[Any, ...]]:
        for (module, name), (original, sent) in self._followed.items():
            if (value := vars(sys.modules[module]).get(name, _ABSENT)) is not sent:
                self._followed[module, name] = original, value
                is_undone = value is original or value is _ABSENT
                yield ("unpatch", module, name) if is_undone else ("patch", module, name, value)

    def _follow(self, target: Any, name: Any) -> None:
        is_library = type(target) is ModuleType and sys.modules.get(target.__name__) is target
        if is_library and not (target is sys and name in _NOT_REPEATED):
            original = vars(target).get(name, _ABSENT)
            self._followed.setdefault((target.__name__, name), (original, original))


class AppliedPatches:
    """Applies the tests' patches in the worker."""

    def __init__(self) -> None:
        self._originals: dict[tuple[str, str], Any] = {}

    def patch(self, module: str, name: str, value: object) -> None:
        with contextlib.suppress(ImportError):  # a test's module, which the worker lacks
            members = vars(importlib.import_module(module))
            self._originals.setdefault((module, name), members.get(name, _ABSENT))
            members[name] = value

    def unpatch(self, module: str, name: str) -> None:
        if (module, name) in self._originals:
            vars(sys.modules[module])[name] = original = self._originals.pop((module, name))
            if original is _ABSENT:
                del vars(sys.modules[module])[name]

    def undo_all(self) -> None:
        for module, name in list(self._originals):
            self.unpatch(module, name)
