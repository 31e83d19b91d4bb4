"""Top-level code as a flat list of parts, each of which is kept or dropped whole."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.slicing.usage import Definition, Function, Usage, imported_name, parameters, root, usage_of

Block = ast.If | ast.For | ast.With

_ONLY_USE = "step", "render", "close"  # methods of an environment
_MAX_PARTS = 20_000
_MAX_WORK = 2_000_000  # parts visited in all searches. A long notebook takes some thousands


class TooTangled(Exception):
    """There are so many statements, or they depend on so many others, that following them would take long."""


@dataclass(eq=False)
class Part:
    """A statement, one name of an import, or the header of an `if`, `for` or `with`, whose body is further parts."""

    node: ast.stmt
    statement: ast.stmt  # as it was given: `node` differs only for an import
    usage: Usage
    position: int
    parent: "Part | None"
    is_header: bool
    end: int  # the position after its last inner part

    @property
    def outermost_loop(self) -> "Part | None":
        outer = self.parent.outermost_loop if self.parent else None
        return outer or (self if isinstance(self.node, ast.For | ast.While) else None)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


class Outline:
    def __init__(self, statements: Sequence[ast.stmt]) -> None:
        self.statements = statements
        self.parts: list[Part] = []
        self._add(statements, None)
        self.definitions: dict[str, list[Part]] = defaultdict(list)
        self.writers: dict[str, list[Part]] = defaultdict(list)  # the parts that bind or change each name, in order
        self._work = 0
        self._changes_of: dict[Function, set[str]] = {}
        self._imported: set[str] = set()
        self._modules: set[str] = set()  # those of them that are certainly modules
        self._shares_with: dict[str, set[str]] = {}  # after `row = table[0]`, to change `row` is to change `table`
        for part in self.parts:
            self._note_indirect_changes(part)
            self._note_bindings(part)

    def count_work(self, amount: int) -> None:
        self._work += amount
        if self._work > _MAX_WORK:
            raise TooTangled

    def reach(self, names: Iterable[str]) -> list[Part]:
        """The parts that bind or change `names`, those that do so for the names which they use, and so on."""
        seen = set(names)
        waiting = list(seen)
        reached: dict[Part, None] = {}
        while waiting:
            for part in self.writers.get(waiting.pop(), []):
                if part not in reached:
                    reached[part] = None
                    new = (part.usage.reads | part.usage.later_reads) - seen
                    seen |= new
                    waiting += new
        self.count_work(len(reached) + len(seen))
        return list(reached)

    def called_definitions(self, names: Iterable[str]) -> list[Part]:
        """The functions and classes of these names, those that they mention, and so on."""
        seen = {name for name in names if name in self.definitions}
        waiting = list(seen)
        reached = []
        while waiting:
            for part in self.definitions[waiting.pop()]:
                reached.append(part)
                new = ((part.usage.reads | part.usage.later_reads) & self.definitions.keys()) - seen
                seen |= new
                waiting += new
        self.count_work(len(reached))
        return reached

    def _add(self, statements: Sequence[ast.stmt], parent: Part | None) -> None:
        for statement in statements:
            header = _header(statement)
            for node in _one_name_each(statement):
                if (position := len(self.parts)) >= _MAX_PARTS:
                    raise TooTangled
                usage = usage_of(*(header or [node]))
                part = Part(node, statement, usage, position, parent, bool(header), position + 1)
                self.parts.append(part)
                if header and isinstance(node, Block):
                    self._add([*node.body, *getattr(node, "orelse", [])], part)
                    part.end = len(self.parts)

    def _note_bindings(self, part: Part) -> None:
        usage = part.usage
        for name in usage.binds | usage.changes:
            self.writers[name].append(part)
        if isinstance(part.node, Definition):
            self.definitions[part.node.name].append(part)
        self._imported -= usage.binds
        self._modules -= usage.binds
        for node in ast.walk(part.node) if isinstance(part.node, ast.Try) else [part.node]:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._imported.update(map(imported_name, node.names))
            if isinstance(node, ast.Import):
                self._modules.update(map(imported_name, node.names))
        shared = set()
        match part.node:
            case ast.Assign(value=source) | ast.For(iter=source):
                shared = self._with_shared(_objects_in(source))
        self._shares_with.update(dict.fromkeys(usage.binds, shared))

    def _note_indirect_changes(self, part: Part) -> None:
        usage = part.usage
        called = [definition.usage for definition in self.called_definitions(_callees(usage.calls))]
        # What playing episodes leaves behind, such as a list of scores, is a record and not a preparation.
        if not (any(each.plays for each in called) and any(each.has_loop for each in called)):
            usage.changes.update(*(each.later_changes for each in called))
        for call in _calls_for_effect(part):
            usage.changes.update(self._changed_arguments(call))
            receiver = root(call.func) if isinstance(call.func, ast.Attribute) else ""
            only_uses = receiver in self._imported or getattr(call.func, "attr", "") in _ONLY_USE
            # In a loop, a method of unknown origin is taken to use the object, and not to prepare it.
            if not only_uses and (not part.outermost_loop or self._is_own_method(call.func)):
                usage.changes.add(receiver)
        if isinstance(part.node, Definition):
            for decorator in part.node.decorator_list:
                usage.changes.update(self._changed_by_decorator(decorator))
        usage.changes = self._with_shared(usage.changes - {""})
        if modules := usage.changes & self._modules:  # `np.append(a, b)` leaves `np` as it is
            usage.changes -= modules - _patched(part)

    def _changed_arguments(self, call: ast.Call) -> Iterator[str]:
        for definition in self.definitions.get(root(call.func), []):
            if isinstance(function := definition.node, Function):
                names = [parameter.arg for parameter in parameters(function)]
                given = dict(zip(names, call.args, strict=False))
                given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
                yield from (root(given[name]) for name in self._changed_inside(function) & given.keys())

    def _changed_inside(self, function: Function) -> set[str]:
        if function not in self._changes_of:
            self._changes_of[function] = usage_of(*function.body).changes
        self.count_work(len(function.args.args))
        return self._changes_of[function]

    def _changed_by_decorator(self, decorator: ast.expr) -> set[str]:
        """`@add_method(Agent)` changes `Agent`, and `@update.register` changes `update`."""
        function = decorator.func if isinstance(decorator, ast.Call) else decorator
        changed = {root(function)} if isinstance(function, ast.Attribute) else set()
        if isinstance(decorator, ast.Call):
            classes = (name for name in map(root, decorator.args) if name in self.definitions)
            changed |= {name for name in classes if isinstance(self.definitions[name][-1].node, ast.ClassDef)}
        return (changed - self._imported) & self._shares_with.keys()  # only names that the source has bound

    def _is_own_method(self, method: ast.expr) -> bool:
        if not isinstance(method, ast.Attribute) or method.attr == "reset":
            return False
        classes = (part.node for part in self.reach([root(method)]) if isinstance(part.node, ast.ClassDef))
        return any(getattr(member, "name", "") == method.attr for each in classes for member in each.body)

    def _with_shared(self, names: set[str]) -> set[str]:
        shared = names.union(*(self._shares_with.get(name, ()) for name in names))
        self.count_work(len(shared))
        return shared


def _header(statement: ast.stmt) -> list[ast.AST]:
    """Empty for a statement that cannot be split. To drop a part of a loop that decides when to stop is unsafe."""
    match statement:
        case ast.If(test):
            return [test]
        case ast.With(items):
            return list(items)
        case ast.For(target, source, body) if not _jumps(body):
            return [target, source]
    return []


def _jumps(nodes: Iterable[ast.AST]) -> bool:
    """Whether the body of a loop has a `break` or `continue` of its own."""
    return any(
        isinstance(node, ast.Break | ast.Continue) or _jumps(ast.iter_child_nodes(node))
        for node in nodes
        if not isinstance(node, ast.For | ast.While | ast.expr | Definition)
    )


def _one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.Import):
        return [ast.copy_location(ast.Import([alias]), statement) for alias in statement.names]
    if isinstance(statement, ast.ImportFrom):
        module, level = statement.module, statement.level
        return [ast.copy_location(ast.ImportFrom(module, [alias], level), statement) for alias in statement.names]
    return [statement]


def _callees(calls: list[ast.Call]) -> set[str]:
    return {root(call.func.func if isinstance(call.func, ast.Call) else call.func) for call in calls}


def _calls_for_effect(part: Part) -> list[ast.Call]:
    """The calls whose results are thrown away."""
    if part.is_header or isinstance(part.node, Definition) or not part.usage.calls:
        return []
    nodes = ast.walk(part.node) if hasattr(part.node, "body") else [part.node]
    return [node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]


def _patched(part: Part) -> set[str]:
    """The names whose attributes are set, as in `np.int = int`, or changed, as in `sys.path.append(folder)`."""
    patched = set()
    for node in [] if part.is_header or isinstance(part.node, Definition) else ast.walk(part.node):
        match node:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                patched.add(root(node))
            case ast.Expr(ast.Call(ast.Attribute(ast.Attribute() as owner)) | ast.Call(ast.Name(), [owner, *_])):
                patched.add(root(owner))
    return patched


def _objects_in(expression: ast.expr) -> set[str]:
    """The names whose objects, or parts of them, the value of `expression` may hold without a copy."""
    match expression:
        case ast.Tuple(items) | ast.List(items) | ast.Call(ast.Name("enumerate" | "zip" | "reversed"), items):
            return set().union(*map(_objects_in, items))
        case ast.Call(ast.Attribute(owner, "values" | "items" | "add_argument_group" | "add_mutually_exclusive_group")):
            return _objects_in(owner)
    return {root(expression)} - {""}
