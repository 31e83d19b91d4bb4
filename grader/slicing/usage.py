"""What a piece of code does with the names around it: which it reads, binds, changes and calls."""

import ast
from dataclasses import dataclass, field

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef

_CHANGING_METHODS = {
    *("add", "append", "appendleft", "extend", "fill", "insert", "reverse", "setdefault", "sort", "update"),
    *("clear", "discard", "pop", "popitem", "popleft", "remove"),
    *("add_argument", "add_argument_group", "add_mutually_exclusive_group", "set_defaults"),
}
_CHANGE_THEIR_FIRST_ARGUMENT = {"copyto", "delattr", "fill_diagonal", "heapify", "heappush", "setattr", "shuffle"}


@dataclass
class Usage:
    reads: set[str] = field(default_factory=set)  # when the code itself runs
    later_reads: set[str] = field(default_factory=set)  # when a function that it defines is called
    binds: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # in place, as in `table[0] = 1` or `cases.append(1)`
    later_changes: set[str] = field(default_factory=set)  # globals that a function which it defines binds or changes
    calls: list[ast.Call] = field(default_factory=list)  # made when the code itself runs
    has_loop: bool = False  # anywhere, functions included
    plays: bool = False  # calls a method `step`, as of an environment; anywhere, functions included
    declared_global: set[str] = field(default_factory=set)


def usage_of(*nodes: ast.AST) -> Usage:
    usage = Usage()
    waiting = list(nodes)
    while waiting:  # not by recursion, since a long sum is a deep tree
        waiting += _note(waiting.pop(), usage)
    return usage


def root(expression: ast.AST) -> str:
    """`cases` of `cases["a"].b`. Empty if the expression does not start with a name."""
    while isinstance(expression, ast.Attribute | ast.Subscript | ast.Starred):
        expression = expression.value
    return expression.id if isinstance(expression, ast.Name) else ""


def parameters(function: Function | ast.Lambda) -> list[ast.arg]:
    given = function.args
    return [*given.posonlyargs, *given.args, *given.kwonlyargs, *filter(None, [given.vararg, given.kwarg])]


def imported_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _note(node: ast.AST, usage: Usage) -> list[ast.AST]:
    """Adds what `node` itself does, and returns those parts of it that run in the same scope."""
    match node:
        case ast.Name(name, context):
            (usage.reads if isinstance(context, ast.Load) else usage.binds).add(name)
            return []
        case ast.Constant():
            return []
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            usage.changes.add(root(node))
        case ast.Call():
            usage.calls.append(node)
            usage.changes.update(_changed_by(node))
            usage.plays |= getattr(node.func, "attr", "") == "step"
        case ast.AugAssign(ast.Name(name)):
            usage.reads.add(name)
        case ast.AnnAssign(annotation=annotation, value=None):
            return [annotation]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            return _note_function(node, usage)
        case ast.ClassDef():
            return _note_class(node, usage)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            return _note_comprehension(node, usage)
        case ast.For() | ast.While():
            usage.has_loop = True
        case ast.alias():
            usage.binds.add(imported_name(node))
        case ast.Global(names):
            usage.declared_global.update(names)
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
            usage.binds.add(name)
    return list(ast.iter_child_nodes(node))


def _changed_by(call: ast.Call) -> list[str]:
    changed = [root(keyword.value) for keyword in call.keywords if keyword.arg == "out"]
    match call.func:
        case ast.Attribute(owner, method) if method in _CHANGING_METHODS:
            changed.append(root(owner))
        case ast.Attribute(_, name) | ast.Name(name) if name in _CHANGE_THEIR_FIRST_ARGUMENT:
            changed += map(root, call.args[:1])
    return changed


def _note_function(function: Function | ast.Lambda, usage: Usage) -> list[ast.AST]:
    inner = usage_of(function.body) if isinstance(function, ast.Lambda) else usage_of(*function.body)
    own = (inner.binds | {parameter.arg for parameter in parameters(function)}) - inner.declared_global
    usage.later_reads |= (inner.reads | inner.later_reads) - own
    usage.later_changes |= (inner.binds | inner.changes | inner.later_changes) - own
    usage.has_loop |= inner.has_loop
    usage.plays |= inner.plays
    if isinstance(function, ast.Lambda):
        return [function.args]
    usage.binds.add(function.name)
    return [function.args, *_applied(function), *filter(None, [function.returns])]


def _note_class(definition: ast.ClassDef, usage: Usage) -> list[ast.AST]:
    own: set[str] = set()
    for statement in definition.body:
        inner = usage_of(statement)
        _add_inner(usage, inner, own)
        usage.later_reads |= inner.later_reads  # a method does not see the names of its class
        own |= inner.binds
    usage.binds.add(definition.name)
    return [*definition.bases, *definition.keywords, *_applied(definition)]


def _note_comprehension(
    node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp, usage: Usage
) -> list[ast.AST]:
    first = node.generators[0]  # what it goes through is computed outside
    others = (child for child in ast.iter_child_nodes(node) if child is not first)
    inner = usage_of(first.target, *first.ifs, *others)
    own = usage_of(*(generator.target for generator in node.generators)).binds
    _add_inner(usage, inner, own)
    usage.later_reads |= inner.later_reads - own
    usage.binds |= inner.binds - own  # by `:=`
    usage.has_loop = True
    return [first.iter]


def _add_inner(usage: Usage, inner: Usage, own: set[str]) -> None:
    usage.reads |= inner.reads - own
    usage.changes |= inner.changes - own
    usage.later_changes |= inner.later_changes
    usage.calls += inner.calls
    usage.has_loop |= inner.has_loop
    usage.plays |= inner.plays


def _applied(definition: Definition) -> list[ast.AST]:
    """Decorators, as the calls that they are."""
    return [ast.Call(decorator, [], []) for decorator in definition.decorator_list]
