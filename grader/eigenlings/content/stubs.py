"""Remove the bodies of a solution's functions and classes, and keep their interface."""

import ast
import re
from collections.abc import Collection, Iterator

from eigenlings.content.solution_text import Definition, assigned_names, defined_names

_GIVEN = re.compile(r"#\s*given\s*$")
_BLANK = " = None  # Put your value here."
Function = ast.FunctionDef | ast.AsyncFunctionDef


class Stubs:
    """Makes the skeleton of a solution.

    `used` holds the names that the tests use. A private name gets a stub only if it is in `used`,
    or if the rest of the skeleton needs it.
    """

    def __init__(self, text: str, used: Collection[str] = ()) -> None:
        self.tree = ast.parse(text)
        self._lines, self._used = re.split(r"\r\n|\r|\n", text), used
        self._own_names = set(defined_names(self.tree))

    def imports(self) -> list[str]:
        """Return the top-level import statements, with the blank lines between their groups."""
        statements: list[str] = []
        for node in self.tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                if statements and not self._lines[node.lineno - 2].strip():
                    statements.append("")
                statements.append(ast.unparse(node))
        return statements

    def blocks(self) -> dict[str, str]:
        """Return the source of each top-level statement in the skeleton, by the name it defines."""
        kept = [node for node in self.tree.body if self._is_given(node) or self._is_asked(node)]
        # Also keep the definitions that signatures, base classes and given code refer to.
        while needed := self._needed_by(kept):
            kept += needed
        return {
            next(iter(_names_of(node)), f"line_{node.lineno}"): self._block(node, kept)
            for node in self.tree.body
            if node in kept
        }

    def to_write(self) -> list[str]:
        """Return the names of the functions and classes that students write.

        If there are none, return the names of all the skeleton's blocks, such as values to fill in.
        """
        blocks = self.blocks()
        code = [name for name, text in blocks.items() if _raises_in(text)]
        return code or list(blocks)

    def values_to_fill_in(self) -> list[str]:
        return re.findall(rf"^(\w+){_BLANK}", "\n".join(self.blocks().values()), re.MULTILINE)

    def stub(self, node: Definition, owner: str = "") -> str:
        """Return a function or class with a `raise` in place of each body."""
        if isinstance(node, Function) and _is_abstract(node) and owner:
            return self._source(node)
        head, indent = self._head(node), " " * (node.col_offset + 4)
        if node.body[0].lineno > node.lineno:
            indent = self._lines[_first_line(node.body[0]) - 1][: node.body[0].col_offset] or indent
            indent = indent if indent.isspace() else " " * (node.col_offset + 4)
        if ast.get_docstring(node) is not None:
            head += f"\n{indent}{self._segment(node.body[0])}"
        if isinstance(node, Function):
            return f'{head}\n{indent}raise NotImplementedError("{owner}{node.name}")'
        members = "".join(self._members(node, indent))
        if ast.get_docstring(node) is None:
            return f"{head}\n{members.lstrip(chr(10)) or indent + 'pass'}"
        return head + ("\n\n" + members.lstrip("\n") if members else "")

    def _members(self, cls: ast.ClassDef, indent: str) -> Iterator[str]:
        methods = [member for member in cls.body if isinstance(member, Definition)]
        dropped = {m.name for m in methods if not (self._is_given(m) or self._is_asked(m))}
        gap = "\n"
        for member in cls.body:
            if isinstance(member, Definition) and member.name not in dropped:
                own = self._is_given(member)
                yield "\n\n" + (self._source(member) if own else self.stub(member, f"{cls.name}."))
                gap = "\n\n"
            elif self._keeps_value(member) and dropped.isdisjoint(_names_read(member)):
                yield f"{gap}{indent}{self._segment(member)}"
                gap = "\n"

    def _keeps_value(self, member: ast.stmt) -> bool:
        is_wanted = self._is_given(member) or self._is_asked(member, in_class=True)
        return is_wanted and bool(assigned_names(member))

    def _block(self, node: ast.stmt, kept: list[ast.stmt]) -> str:
        if self._is_given(node):
            return self._source(node)
        if isinstance(node, Definition):
            return self.stub(node)
        if self._names_needed(kept).intersection(assigned_names(node)):
            return self._source(node)
        return "\n".join(name + _BLANK for name in assigned_names(node))

    def _head(self, node: Definition) -> str:
        """Return the decorators and the `def` or `class` line, up to the colon."""
        indent = self._lines[node.lineno - 1][: node.col_offset]
        # A decorator that the solution defines would be a stub, and fail at import.
        decorators = [
            f"{indent}@{self._segment(each)}"
            for each in node.decorator_list
            if self._own_names.isdisjoint(_names_read(each))
        ]
        first = node.body[0]
        lines = self._lines[node.lineno - 1 : _first_line(first) - 1]
        if self._lines[first.lineno - 1].encode()[: first.col_offset].strip():  # all on one line
            bare = type(node)(**{**vars(node), "body": [ast.Pass()], "decorator_list": []})
            lines = [indent + ast.unparse(bare).rpartition("\n")[0]]
        while not lines[-1].strip() or lines[-1].lstrip().startswith("#"):
            lines.pop()
        return "\n".join([*decorators, *lines])

    def _is_given(self, node: ast.stmt) -> bool:
        return is_given(self._lines[node.lineno - 1])

    def _is_asked(self, node: ast.stmt, in_class: bool = False) -> bool:
        def is_interface(name: str) -> bool:
            is_special = name.startswith("__") and name.endswith("__")
            is_visible = is_special or not name.startswith("_")
            return name in self._used or (is_visible and (in_class or isinstance(node, Definition)))

        return any(map(is_interface, _names_of(node))) or (in_class and type(node) is ast.AnnAssign)

    def _needed_by(self, kept: list[ast.stmt]) -> list[ast.stmt]:
        names = self._names_needed(kept)
        return [n for n in self.tree.body if n not in kept and names.intersection(_names_of(n))]

    def _names_needed(self, kept: list[ast.stmt]) -> set[str]:
        """Return the names that the kept statements need, at import time or in given code."""
        names: set[str] = set()
        for node in kept:
            if self._is_given(node):
                names |= _names_read(node)
            elif isinstance(node, Definition):
                names |= _names_read(ast.parse(self.stub(node)))
        for node in reversed(kept):  # a value that is copied unchanged may use earlier values
            names |= _names_read(node) if names.intersection(assigned_names(node)) else set()
        return names

    def _segment(self, node: ast.stmt | ast.expr) -> str:
        """Return the node's text. ast.get_source_segment would split the whole file each time."""
        lines = [line.encode() for line in self._lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return b"\n".join(lines).decode()

    def _source(self, node: ast.stmt) -> str:
        return "\n".join(self._lines[_first_line(node) - 1 : node.end_lineno])


def is_given(line: str) -> bool:
    """Return whether this line is marked `# given`, so that its statement is handed out whole."""
    return _GIVEN.search(line) is not None


def _raises_in(text: str) -> bool:
    return 'raise NotImplementedError("' in text


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])


def _names_of(node: ast.stmt) -> list[str]:
    return [node.name] if isinstance(node, Definition) else assigned_names(node)


def _names_read(node: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(node) if type(n) is ast.Name and type(n.ctx) is ast.Load}


def _is_abstract(method: Function) -> bool:
    """Return whether the method is abstract, so that its body reveals nothing of the solution."""
    body = ast.unparse(ast.Module(method.body[ast.get_docstring(method) is not None :], []))
    return re.fullmatch(r"|pass|\.\.\.|raise NotImplementedError.*", body) is not None
