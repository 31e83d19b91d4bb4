"""Turns cells into Python statements, whose line numbers are those of the listing."""

import ast
import re
import textwrap
import warnings

from msgspec.structs import replace

from grader.slicing.usage import Definition, usage_of
from grader.submission.notebooks import exported, magics
from grader.submission.notebooks.excerpt import Unreadable

_MAX_PARSED_CHARACTERS = 20_000_000  # in all: a cell is parsed anew after each magic in it
_MAX_LINE = 1000
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#[^\n]*)?\n)*[ \t]*%%(\S+)([^\n]*)")
_NAME_DEFINED = re.compile(
    r"^(?:(?:async +)?def|class) +(\w+)|^(\w+) *=|^(?:from \S+ )?import (?:.{,200} )?(\w+)$", re.M
)


class TooManyMagics(Exception):
    pass


class Reader:
    def __init__(self) -> None:
        self.unreadable: list[Unreadable] = []
        self.written: dict[str, str] = {}  # the files that cells write, with each line where it is in the listing
        self._statements: list[ast.stmt] = []
        self._only_written: set[ast.stmt] = set()
        self._parsed_characters = 0

    def statements(self) -> list[ast.stmt]:
        """Code that is only written to a file counts too, except for names which the notebook defines itself."""
        if not self._only_written:
            return self._statements
        run = [each for each in self._statements if each not in self._only_written]
        own = usage_of(*(each for each in run if isinstance(each, Definition | ast.Assign))).binds
        overruled = {each for each in self._only_written if usage_of(each).binds & own}
        return [each for each in self._statements if each not in overruled]

    def add_cell(self, text: str, first_line: int) -> None:
        self._statements += self._cell(text, first_line)

    def add_file(self, text: str) -> None:
        text = exported.with_cells_restored(text)
        try:
            self._statements += self._python(text, 1)
        except SyntaxError:
            for cell, first_line in exported.likely_cells(text):
                self.add_cell(cell, first_line)

    def _cell(self, text: str, first_line: int) -> list[ast.stmt]:
        if magic := _CELL_MAGIC.match(text):
            body_line = first_line + magic[0].count("\n") + 1
            return self._cell_magic(magic[1], magic[2], text[magic.end() + 1 :], body_line)
        try:
            return self._python(text, first_line)
        except SyntaxError as error:
            names = frozenset("".join(groups) for groups in _NAME_DEFINED.findall(textwrap.dedent(text)))
            self.unreadable.append(Unreadable(names, first_line + (error.lineno or 1) - 1, error.msg))
            return []

    def _cell_magic(self, name: str, arguments: str, body: str, first_line: int) -> list[ast.stmt]:
        file = magics.file_named_in(arguments)
        if name in magics.NOT_RUN or (name in magics.ONLY_WRITE and not file):
            return []
        known_unreadable = len(self.unreadable)
        statements = self._cell(body, first_line)
        if name == "add_to":
            owner = arguments.strip()
            for index in range(known_unreadable, len(self.unreadable)):
                self.unreadable[index] = replace(self.unreadable[index], names=frozenset([owner]))
            return magics.added_to(owner, statements)
        if file:
            before = self.written.get(file, "") if {"-a", "--append"} & set(arguments.split()) else ""
            self.written[file] = before + "\n" * (first_line - 1 - before.count("\n")) + body + "\n"
            self._count(self.written[file])
        if name in magics.ONLY_WRITE:
            self._only_written.update(statements)
        return statements

    def _python(self, text: str, first_line: int) -> list[ast.stmt]:
        """Python's own parser finds the lines that are IPython's, so one in a string or a formula is left alone."""
        lines = textwrap.dedent(text).split("\n") if text.lstrip("\n")[:1].isspace() else text.split("\n")
        while True:
            source = "\n".join(lines)
            try:
                tree = self._parse(source)
                break
            except SyntaxError as error:
                if not _translate(lines, min(error.lineno or 1, len(lines)) - 1):
                    raise
        ast.increment_lineno(tree, first_line - 1)
        if "get_ipython" in source:
            self._expand_magics(tree)
        return tree.body

    def _parse(self, source: str) -> ast.Module:
        self._count(source)
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(source)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error) or "the code is nested too deeply") from error

    def _count(self, text: str) -> None:
        self._parsed_characters += len(text)
        if self._parsed_characters > _MAX_PARSED_CHARACTERS:
            raise TooManyMagics

    def _expand_magics(self, block: ast.AST) -> None:
        for field in ("body", "orelse", "finalbody", "handlers"):
            if inner := getattr(block, field, None):
                expanded = [each for statement in inner for each in self._expanded(statement)]
                setattr(block, field, expanded or [ast.copy_location(ast.Pass(), inner[0])])

    def _expanded(self, statement: ast.stmt) -> list[ast.stmt]:
        if not isinstance(statement, ast.Expr | ast.Assign) or not (magic := magics.magic_call(statement.value)):
            self._expand_magics(statement)
            return [statement]
        name, arguments, body = magic
        known_unreadable = len(self.unreadable)
        if body is None:
            inner = self._cell(magics.python_of_line_magic(name, arguments), statement.lineno)
        else:
            inner = self._cell_magic(name, arguments, body, statement.lineno)
        for index in range(known_unreadable, len(self.unreadable)):
            self.unreadable[index] = replace(self.unreadable[index], line=statement.lineno)
        magics.on_line(inner, statement.lineno)
        if isinstance(statement, ast.Expr):
            return inner
        if len(inner) == 1 and isinstance(inner[0], ast.Expr):  # table = %time build()
            statement.value = inner[0].value
        return [statement]


def _translate(lines: list[str], index: int) -> bool:
    """Turns a line of IPython's into Python, and says whether it was one. No line moves."""
    code = lines[index].strip()
    indent = lines[index][: len(lines[index]) - len(lines[index].lstrip())]
    if not code or code.startswith("%%") or "get_ipython()" in code:
        return False
    end = index + 1
    while lines[end - 1].endswith("\\") and end < len(lines):
        end += 1
    code = " ".join(line.strip().removesuffix("\\") for line in lines[index:end])
    if code.startswith("!"):
        python = "pass"
    elif code.startswith("%"):
        python = f"get_ipython().magic({code!r})"
    elif len(code) > _MAX_LINE or not any(mark in code for mark in ("!", "%", "?", ">>>")):
        return False
    else:
        # IPython is slow to load, so it is asked only about its rarer forms, such as `x = !ls` and `np.sum?`.
        from IPython.core.inputtransformer2 import TransformerManager

        python = TransformerManager().transform_cell(code).strip()
    if python == code or "\n" in python:
        return False
    lines[index:end] = [indent + python] + [""] * (end - index - 1)
    return True
