"""Supply the handout's files that a submission uses, so students need not hand them in."""

from dataclasses import replace
from pathlib import Path

from eigencheck.runtime.dialogue import Context
from eigencheck.runtime.program import Source
from eigencheck.runtime.resolver import Resolver
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import LESSONS

_SHARED = "experiments"
_NO_DATA = (".py", ".md", ".html", ".png", ".svg", ".js", ".css")


class CourseFiles:
    """The shared code of the experiments, and the lessons' data, by their paths in a handout."""

    def __init__(self, assignment: Assignment) -> None:
        self._curriculum = assignment.curriculum
        self.paths: dict[str, Path] = {}
        for name, path in self._curriculum.files(LESSONS).items():
            folder = name.partition("/")[0]
            if folder == _SHARED:
                self.paths[name] = path
            elif folder in assignment.modules and not name.endswith(_NO_DATA):
                self.paths[f"{LESSONS}/{name}"] = path
        data = (path.name for path in self.paths.values() if path.suffix != ".py")
        self._words = {_SHARED, *data}

    def added_to(self, context: Context) -> Context:
        texts = {f"{name}.py": source.text for name, source in context.sources.items()}
        if not any(word in text for word in self._words for text in texts.values()):
            return context

        def text_of(path: str) -> str:
            return texts[path] if path in texts else self._curriculum.text(f"{LESSONS}/{path}")

        def choose(name: str, paths: list[str]) -> str | None:
            is_shared = name.partition(".")[0] == _SHARED
            return min(paths, default=None) if is_shared else None

        resolver = Resolver(self.paths, text_of, self._curriculum.libraries)
        code = resolver.code({name: f"{name}.py" for name in context.sources}, choose)
        places, _ = resolver.data(code, lambda path: self.paths[path].stat().st_size)
        sources = {name: Source(path, text_of(path)) for name, path in code.items()}
        data = {place: self.paths[path].read_bytes() for place, path in places.items()}
        return replace(context, sources=sources | {**context.sources}, data=data | {**context.data})
