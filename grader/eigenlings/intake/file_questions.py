"""Create questions for the instructor when it is unclear which submitted files to grade."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from eigencheck.files.read_code import read_code
from eigencheck.runtime.program import Source
from eigencheck.runtime.resolver import MAX_DATA_BYTES, MAX_DATA_FILES, TooManyImports
from eigenlings.intake import limits
from eigenlings.intake.contents import Contents
from eigenlings.intake.overlooked import OverlookedWork
from eigenlings.intake.selection import Files, Selection, as_sources
from eigenlings.intake.submission import FileQuestion
from eigenlings.intake.walk import Walk
from eigenlings.text.printable import listed


def questions_about(
    walk: Walk, contents: Contents, selection: Selection, modules: Sequence[str]
) -> list[FileQuestion]:
    """Return the file questions that concern any of `modules`. Each has a unique `key`."""
    asker = _Asker(walk, contents, selection, modules)
    # This search may find more files, so it runs before the other questions are built.
    overlooked = list(asker.about_overlooked_work())
    by_key: dict[str, FileQuestion] = {}
    for question in [*asker.about_undecided_files(), *overlooked, *asker.about_data()]:
        if same := by_key.get(question.key):
            question = replace(same, reason=f"{same.reason} {question.reason}")
        by_key[question.key] = question
    return list(by_key.values())


class _Asker:
    def __init__(
        self, walk: Walk, contents: Contents, selection: Selection, modules: Sequence[str]
    ) -> None:
        self._walk, self._contents, self._selection = walk, contents, selection
        self._modules = modules
        self._room = limits.EVIDENCE_BYTES

    def about_undecided_files(self) -> Iterator[FileQuestion]:
        reached = {module: self._selection.reached_from(module) for module in self._modules}
        for name, undecided in self._selection.undecided.items():
            if concerned := [module for module in self._modules if name in reached[module]]:
                yield FileQuestion(
                    undecided.kind,
                    concerned,
                    undecided.reason,
                    self._candidates(name, undecided.options),
                    self._evidence(undecided.unreadable),
                )

    def about_overlooked_work(self) -> Iterator[FileQuestion]:
        search = OverlookedWork(self._walk, self._contents, self._selection, self._modules)
        # One PDF is one question, however many modules it may hold.
        concerned = defaultdict(list)
        for module in [m for m in self._modules if m not in self._selection.undecided]:
            if not (suspicions := search.of(module)):
                continue
            reason = suspicions[0].reason
            paths = tuple(dict.fromkeys(path for each in suspicions for path in each.paths))
            if options := self._options_among(paths, module):
                evidence = self._evidence(path for path in paths if path not in options)
                candidates = self._candidates(module, options)
                yield FileQuestion("overlooked", [module], reason, candidates, evidence)
            else:
                concerned[reason, paths].append(module)
        for (reason, paths), modules in concerned.items():
            yield FileQuestion("overlooked", modules, reason, evidence=self._evidence(paths))

    def about_data(self) -> Iterator[FileQuestion]:
        concerned = defaultdict(list)
        for module, paths in self._selection.data_left_out(self._modules).items():
            if paths:
                concerned[listed(paths)].append(module)
        limit = f"{limits.in_units(MAX_DATA_BYTES)} and {MAX_DATA_FILES} files"
        for files, modules in concerned.items():
            reason = f"The code was run without {files}, because data is limited to {limit} in all."
            yield FileQuestion("data", modules, reason)

    def _options_among(self, paths: Iterable[str], module: str) -> dict[str, Files]:
        """Return the module's current file, and those `paths` that could replace it.

        Return {} if no path defines a function that the module lacks.
        """
        selection = self._selection
        options: dict[str, Files] = {}
        own, lacking = selection.chosen.get(module), selection.lacking(module)
        for path in paths:
            if len(options) == limits.CANDIDATES:
                break
            file = self._contents.code.get(path)
            with contextlib.suppress(limits.Refused, TooManyImports):
                if not file and self._fits(path, limits.SOURCE_BYTES):
                    file = read_code(path, self._walk.read(path), lacking, limits.SOURCE_BYTES)
                if file and not file.written.keys().isdisjoint(lacking):
                    options[path] = selection.option(module, file)
        if own and options:
            return {own.path: {module: own}} | options
        return options

    def _candidates(self, name: str, options: Mapping[str, Files]) -> dict[str, dict[str, Source]]:
        """Return each option's sources, without the helpers that another question decides."""
        elsewhere = self._selection.undecided.keys() - {name}
        return {
            path: as_sources({each: files[each] for each in files if each not in elsewhere})
            for path, files in options.items()
        }

    def _evidence(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Return the contents of the readable files, up to a total of limits.EVIDENCE_BYTES."""
        evidence = {}
        for path in paths:
            with contextlib.suppress(limits.Refused):
                if self._fits(path, self._room):
                    evidence[path] = self._walk.read(path)
                    self._room -= len(evidence[path])
        return evidence

    def _fits(self, path: str, room: int) -> bool:
        file = self._walk.find(path)
        return file is not None and file.size <= room
