"""In each source, the lines that end in `#-` are those that `wanted` does not need."""

import ast
import textwrap

import pytest

from grader.slicing.slicer import needed_statements

SOURCES = {
    "locals are no globals": """
        q = 1 #-
        n = 2
        i = 3 #-
        def wanted(q):
            return [q + n + i for i in range(3)]
    """,
    "a method does not see its class's names": """
        size = 1
        step = 2 #-
        class wanted:
            size = step = 3
            double = 2 * step
            def f(self):
                return size
    """,
    "only the value in force": """
        x = 1 #-
        x = 2
        wanted = x
        x = 3 #-
    """,
    "a call reads globals when it is made": """
        def f():
            return x
        x = 1
        wanted = f()
        x = 2
    """,
    "changes in place": """
        import numpy as np
        wanted = []
        hidden = [] #-
        for n in range(3):
            wanted.append(n)
            hidden.append(n + 40) #-
        for n in range(9): #-
            hidden.append(n) #-
        np.random.shuffle(wanted)
        np.random.seed(1) #-
        print(wanted) #-
    """,
    "changes through a function": """
        def fill(rows, source):
            rows.append(source)
        def set_up():
            global size
            size = 3
        table = []
        other = [] #-
        fill(table, 1)
        fill(other, table) #-
        set_up()
        wanted = table, size
    """,
    "changes through another name": """
        class wanted: pass
        def step(self): pass
        for each in (wanted,):
            each.step = step
    """,
    "decorators that attach and register": """
        known = {}
        def register(f):
            known[f.__name__] = f
        def method_of(cls):
            return lambda f: setattr(cls, f.__name__, f)
        class wanted:
            table = lambda: known
        @register
        def greedy(): pass
        @method_of(wanted)
        def step(self): pass
    """,
    "a loop's later lines": """
        a = wanted = 0
        for _ in range(3):
            wanted += a
            a = 5
    """,
    "a loop that stops by itself is whole": """
        for wanted in range(9):
            print(wanted)
            if wanted > 3:
                break
    """,
    "to use a module is not to change it": """
        import numpy as np
        from matplotlib import pyplot as plt
        np.int = int
        totals = np.append([], 1) #-
        plt.plot(totals) #-
        wanted = np, plt
    """,
    "imports": """
        from __future__ import annotations
        from math import *
        import missing #-
        import os.path
        import os
        wanted = os
    """,
}


def sliced(source, wanted, **options):
    return "\n".join(map(ast.unparse, needed_statements(ast.parse(source).body, wanted, **options)))


@pytest.mark.parametrize("name", SOURCES)
def test_keeps_what_is_needed_and_no_more(name):
    source = textwrap.dedent(SOURCES[name])
    expected = "\n".join(line for line in source.splitlines() if not line.endswith("#-"))
    assert sliced(source, ["wanted"]) == "\n".join(map(ast.unparse, ast.parse(expected).body))


def test_an_import_keeps_only_its_needed_names():
    assert sliced("from cases import public, hidden", ["public"]) == "from cases import public"


def test_the_caller_can_name_further_needs():
    source = "def fixture(): pass\ndef other(): pass\ndef test(fixture): pass"
    kept = sliced(source, [], always=lambda node: node.name == "test", also_reads=lambda node: ["fixture"])
    assert "def fixture" in kept and "def test" in kept and "other" not in kept
