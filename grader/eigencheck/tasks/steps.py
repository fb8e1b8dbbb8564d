"""Describe a task's computation as steps, each with one right form and some wrong forms.

`step` and `ways` only mark places in a function's source. The function is recompiled so that each
step evaluates only the chosen form. Any choice of forms can then be run, or written out as code.
"""

import ast
import copy
import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

from eigencheck.tasks.case import Args


def step(right: Any, /, **wrong: Any) -> Any:
    """Mark a step, and return its `right` form. Each keyword is a mistake's id, with _ for -."""
    return right


def ways(*forms: Any) -> Any:
    """List several ways to make one mistake, inside `step`."""
    return forms[0]


@dataclass(frozen=True)
class WrongStep:
    """One wrong form of one step."""

    step: int
    form: int  # the right one is 0
    mistake: str
    line: int


def mistake_id(keyword: str) -> str:
    return keyword.replace("_", "-")


class Steps:
    def __init__(self, function: Callable[..., Any]) -> None:
        lines, first = inspect.getsourcelines(function)
        module = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1)
        definition = module.body[0]
        assert isinstance(definition, ast.FunctionDef)
        definition.decorator_list = []
        self.name, self._definition = definition.name, definition
        self.choices: list[WrongStep] = []
        self._count = 0
        switched = _Noting().visit(self._with_steps(self._switch))
        switched.args.args[:0] = [ast.arg("_forms"), ast.arg("_note")]
        module.body = [switched]
        made: dict[str, Any] = {}
        code = compile(ast.fix_missing_locations(module), function.__code__.co_filename, "exec")
        exec(code, function.__globals__, made)
        self._function = made[self.name]

    def run(
        self, chosen: Sequence[WrongStep], args: Args, note: Callable[..., None] | None = None
    ) -> Any:
        """Run the function with the `chosen` wrong forms.

        `note(line, *values)` is called after each assignment.
        """
        forms = [0] * self._count
        for choice in chosen:
            forms[choice.step] = choice.form
        return self._function(forms, note, *args)

    def source(self, chosen: Sequence[WrongStep]) -> str:
        """Return the source that a student who made the `chosen` mistakes would write."""
        forms = {choice.step: choice.form for choice in chosen}
        return ast.unparse(self._with_steps(lambda index, all_: all_[forms.get(index, 0)][1]))

    def _with_steps(self, replace: "_Replace") -> ast.FunctionDef:
        return _Replacing(replace).visit(copy.deepcopy(self._definition))

    def _switch(self, index: int, forms: list[tuple[str, ast.expr]]) -> ast.expr:
        self._count += 1
        switch = forms[0][1]
        for number, (mistake, form) in enumerate(forms[1:], 1):
            self.choices.append(WrongStep(index, number, mistake, form.lineno))
            test = ast.parse(f"_forms[{index}] == {number}", mode="eval").body
            switch = ast.copy_location(ast.IfExp(test, form, switch), form)
        return switch


_Replace = Callable[[int, list[tuple[str, ast.expr]]], ast.expr]


def _calls(node: ast.AST, name: str) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name


class _Replacing(ast.NodeTransformer):
    """Puts `replace(index, forms)` in the place of each step."""

    def __init__(self, replace: _Replace) -> None:
        self._replace, self._index = replace, -1

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not _calls(node, "step"):
            return self.generic_visit(node)
        if len(node.args) != 1 or sum(_calls(part, "step") for part in ast.walk(node)) > 1:
            raise ValueError(
                f"on line {node.lineno}, give `step` one right form, then the wrong forms as "
                "keyword arguments, and check that it holds no other step"
            )
        forms = [("", node.args[0])] + [
            (mistake_id(str(keyword.arg)), form)
            for keyword in node.keywords
            for form in (keyword.value.args if _calls(keyword.value, "ways") else [keyword.value])
        ]
        self._index += 1
        return self._replace(self._index, forms)


class _Noting(ast.NodeTransformer):
    """Inserts a call after each assignment, to report the values that were assigned."""

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        parts = [part for target in node.targets for part in ast.walk(target)]
        stored = (p for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store))
        names = ", ".join(part.id for part in stored)
        return [node, *ast.parse(f"_note and _note({node.lineno}, {names})").body]
