"""Look for work that was handed in, but is in a place that is not graded."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from eigencheck.files import file_names
from eigencheck.files.code_file import CodeFile
from eigencheck.files.module_files import ModuleFiles
from eigencheck.files.stub_patterns import functions_seen
from eigenlings.intake.contents import Contents, is_in_kit_folder
from eigenlings.intake.problem_sheets import is_only_a_sheet
from eigenlings.intake.selection import Selection
from eigenlings.intake.walk import Walk
from eigenlings.text.printable import listed

# Data files, and files that a handout, nbgrader or a tool puts beside the work.
_NO_CODE = re.compile(
    r"""(?:^|/)(?: readme\.md | answers/[^/]*\.md
      | (?:timestamp|submission_secret|requirements)\.txt
      | [^/]*\.(?:toml|lock|cfg|ini|json|ya?ml|log|csv|tsv|np[yz]) )$""",
    re.IGNORECASE | re.VERBOSE,
)
# The names that cameras and screenshot tools give to pictures. Plots have other names.
_PHOTO = re.compile(
    r"""^(?!(?:.*/)?answers/) (?:.*/)?
      (?: (?:img|pxl|dsc|photo|scan|screen\ ?shot|bildschirm|captur|whatsapp|\d{8})
          [^/]*\.(?:jpe?g|png)
        | [^/]*\.heic )$""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Suspicion:
    """A reason to suspect that work on a module is in files that are not graded."""

    reason: str
    paths: list[str]


class OverlookedWork:
    """Searches a submission for the functions that its graded files lack."""

    def __init__(
        self, walk: Walk, contents: Contents, selection: Selection, modules: Sequence[str]
    ) -> None:
        self._walk, self._contents, self._selection = walk, contents, selection
        self._outline, self._chosen, self._modules = selection.outline, selection.chosen, modules

    def of(self, module: str) -> list[Suspicion]:
        """Return the reasons to review a module's missing functions, the most specific first."""
        if not self._selection.lacking(module):
            return []
        found = [*self._written_elsewhere(module), *self._unopened(module)]
        if not self._is_started(module):
            found += self._named_or_photographed(module)
        if not any(map(self._is_started, self._modules)):
            found += self._anything_else()
        return found

    def _is_started(self, module: str) -> bool:
        return len(self._selection.lacking(module)) < len(self._outline[module])

    def _written_elsewhere(self, module: str) -> Iterator[Suspicion]:
        chosen = self._chosen.get(module)
        files = [chosen] if chosen else []
        files += [file for file in self._code if not chosen or file.path != chosen.path]
        files += self._contents.others
        if not self._is_started(module):
            files += self._backups
        for file, reason in ModuleFiles(files, self._outline).strays(module, chosen):
            yield Suspicion(reason, [file.path])

    def _unopened(self, module: str) -> Iterator[Suspicion]:
        for path, why in self._contents.opaque.items():
            # A code file or an archive may hold a single missing function. A document, such as a
            # PDF, matters only if the module has not been started.
            is_document = path not in self._walk.unavailable and path not in self._contents.code
            if is_document and self._is_started(module):
                continue
            if self._hinted(path) in (module, None):
                reason = f"{why.removesuffix('.')}, and may hold work that is in no other file."
                yield Suspicion(reason, [path])

    def _named_or_photographed(self, module: str) -> Iterator[Suspicion]:
        for path in self._suspects:
            hinted = self._hinted(path)
            if hinted is None and _PHOTO.search(path):
                reason = f"{path} is a picture, and may show work that is in no other file."
                yield Suspicion(reason, [path])
            if hinted == module and not path.lower().endswith(".md"):
                reason = (
                    f"{path} may be meant as {module}, but it is not a Python file or notebook "
                    "that defines one of that module's functions."
                )
                yield Suspicion(reason, [path])

    def _anything_else(self) -> Iterator[Suspicion]:
        walk, suspects = self._walk, self._suspects
        held = [*walk.files, *walk.archives, *walk.ignored]
        if held and not self._chosen and not self._problem_sheets:
            yield Suspicion(f"No module is recognisable in {listed(held)}.", suspects)
        if suspects:
            reason = f"No module is started, but the work may be in {listed(suspects)}."
            yield Suspicion(reason, suspects)
        others = [module for module in self._outline if module in self._chosen]
        if others and self._chosen.keys().isdisjoint(self._modules):
            reason = f"The submission holds {listed(others)}, and no module of this assignment."
            yield Suspicion(reason, [self._chosen[module].path for module in others])

    @functools.cached_property
    def _code(self) -> list[CodeFile]:
        """Return the code files. For ungraded files, indented functions are listed too."""
        used = {file.path for file in self._chosen.values()}
        return [
            file
            if path in used or not file.text
            else replace(file, unread=file.unread | _indented(file.text))
            for path, file in self._contents.code.items()
        ]

    @functools.cached_property
    def _backups(self) -> list[CodeFile]:
        return self._contents.set_aside()

    @functools.cached_property
    def _suspects(self) -> list[str]:
        """Return the files that the student created, but from which nothing is graded."""
        code = self._contents.code
        troubled = [path for path, file in code.items() if file.trouble]
        unread = [
            path
            for path in self._walk.files
            if path not in code and not is_in_kit_folder(path) and not _NO_CODE.search(path)
            if path not in self._problem_sheets
        ]
        return [*_own_code(self._contents, self._selection), *troubled, *unread]

    @functools.cached_property
    def _problem_sheets(self) -> set[str]:
        return {each.path for each in self._contents.documents if is_only_a_sheet(each)}

    def _hinted(self, path: str) -> str | None:
        return file_names.module_hinted(path.rpartition("/")[2], self._outline)


def unused_files(contents: Contents, selection: Selection, modules: Sequence[str]) -> list[str]:
    """Return notes on files that were not used, if any function is missing."""
    if not any(map(selection.lacking, modules)):
        return []
    notes = [f"No code was read from {listed(list(contents.opaque))}."] if contents.opaque else []
    if own := _own_code(contents, selection):
        notes.append(f"No function that is asked for was found in {listed(own)}.")
    return notes


def _indented(text: str) -> frozenset[str]:
    return functions_seen(re.sub("#.*", "", text))


def _own_code(contents: Contents, selection: Selection) -> list[str]:
    """Return the student's ungraded code files that define no function of any task."""
    asked = {function for functions in selection.outline.values() for function in functions}
    used = {file.path for file in selection.chosen.values()}
    return [
        path
        for path, file in contents.code.items()
        if file.written and file.defined.isdisjoint(asked)
        if path not in used and not is_in_kit_folder(path)
    ]
