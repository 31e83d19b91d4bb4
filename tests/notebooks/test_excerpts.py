"""Each notebook's `answer()` must give 42, and `boom` marks what must not run."""

import json
import sys
import textwrap
from types import ModuleType

import pytest
from jupyter_files import notebook

from grader.sandbox.worker.notebook import NeedsExperiment, NotebookRun
from grader.submission.sources import source_of

PLAIN = "def answer():\n    return 42"
USES_N = "def answer():\n    return n"

NOTEBOOKS = {
    "experiments": ["n = 42", USES_N, "for run in range(2000):\n    boom(answer(), n)", "boom(n)"],
    "a global that an experiment completes": [
        """
        class Agent:
            def agent_init(self):
                self.seed = agent_info["seed"] + agent_info["base"]
        def answer():
            agent = Agent()
            agent.agent_init()
            return agent.seed
        """,
        """
        agents = {"mine": answer}
        agent_info = {"base": 33}
        for name, agent in agents.items():
            for run in range(10):
                agent_info["seed"] = run
                glue = boom(agent)
                while not glue.done:
                    glue.step()
        """,
    ],
    "an environment that experiments play": [
        "class Env:\n    size = 42\n    def step(self, action):\n        boom()\nenv = Env()",
        "for episode in range(3):\n    while True:\n        env.step(0)\n        break",
        "def answer(given=None):\n    return env.size",
        "q = answer(env) + boom()",
    ],
    "a global that an experiment overwrites": ["n = 42", USES_N, "n = answer() + boom()", "m = n\nn = m"],
    "an experiment by a helper": [
        "n = 42",
        USES_N,
        "def run(f):\n    for _ in range(9):\n        boom(f())",
        "n = run(answer)",
    ],
    "an experiment that uses numpy": [
        "import numpy as np\nfrom numpy import random",
        "def answer():\n    return int(np.sum([42])) + random.randint(1)",
        "scores = []\nfor i in range(9):\n    scores = np.append(scores, boom())\n    random.seed(boom())",
    ],
    "an experiment with another algorithm": [
        "scores = []\ndef answer(): return 42 + len(scores)",
        "def extra(env):\n    while True:\n        scores.append(env.step(boom()))",
        "extra(boom())",
    ],
    "cells out of order": [
        "class A(abc.ABC): n = size\nclass B(A): pass",
        "def answer(): return B.n",
        "import abc\nsize = 42",
    ],
    "a progress bar around a needed line": ["from no_such import tqdm\nfor n in tqdm(range(43)): boom()", USES_N],
    "deeply nested comprehensions": ["n = " + "[x for x in " * 40 + "[42]" + "]" * 40 + "[0]", USES_N],
    "defined twice": ["def answer():\n    return boom()", "answer()", PLAIN],
    "a corrected helper": ["def f(): return 0", "def answer(): return f()", "answer()", "def f(): return 42"],
    "a helper that is replaced for another function": [
        "def update(a): return a",
        "def answer(): return update(42)",
        "q = answer()",
        "def update(a, b): return 0\ndef other(): return update(1, 2)",
        "other()\nprint(q)",
    ],
    "a result named like the function": [PLAIN, "answer = answer() + boom()", "answer = 3"],
    "a builtin that scratch work hides": ["def answer(): return max(1, 42)", "max = 5"],
    "a wrapped function": ["def answer(x): return x", "import functools\nanswer = functools.partial(answer, 42)"],
    "future import": ["import os", "from __future__ import annotations", "def answer(x: Later = 42): return x"],
    "a method attached later": [
        "class Agent: pass\ndef answer(): return Agent().act() + Agent().more()",
        "def act(self): return 40\nAgent.act = act",
        "setattr(Agent, 'more', lambda self: 2)",
    ],
    "add_to": [
        "import jdc\nclass Agent: pass\ndef act(): return 2\ndef answer(): return Agent().act()",
        "%%add_to Agent\n\ndef act(self):\n    return 40 + act()",
    ],
    "star imports": ["from no_such_helper import *\nfrom math import *", "def answer(): return floor(42.5)"],
    "missing packages": ["import seaborn_x, math, torch_x", "def answer(x: torch_x.T = 0): return math.floor(42.5)"],
    "a fallback import": [
        "try:\n    import nothing_x as m\nexcept ImportError:\n    import math as m\nn = m.floor(42.1)",
        USES_N,
    ],
    "unfinished cells": ["def other():\n    x = # your code", PLAIN, "for x in :", "pip install gym", "\0"],
    "cell magics": [
        "%%capture\na = 20",
        "# title\n\n%%time\n%%capture\nb = 22",
        "%%bash\na=1",
        "%%timeit\na = 1",
        "n = a + b",
        USES_N,
    ],
    "writefile": ["%%writefile agent.py\nn = 42", "%%writefile -a agent.py\n" + USES_N, "%%writefile a.txt\nn = 1"],
    "a written file does not overrule": [PLAIN, "%%writefile old.py\ndef answer(): return 0"],
    "a magic that writes and runs": ["%%execwritefile -a graded.py\n" + PLAIN],
    "line magics": [
        "%matplotlib inline\n%time a = 20\nb = %time 20 + 2\nfiles = !ls\nlen?\n!echo don't \\\n  (\nn = a + b",
        "def answer():\n    !echo hi\n    %config x\n    return (n\n        % 100)",
    ],
    "magics in a string": ['%ls\ntext = """\n!a\n%b\n"""', "def answer(): return len(text) + 35"],
    "an indented cell": [{"source": "  n = 42\n  m = 1"}, USES_N],
    "colab": [
        """
        import sys, os
        if 'google.colab' in sys.modules and not os.path.exists('.setup'):
            !wget -q setup.sh -O- | bash
            !touch .setup
        from google.colab import drive
        drive.mount(boom())
        %cd /content/drive
        os.chdir(boom())
        try:
            import google.colab
            n = 0
        except ImportError:
            n = 42
        """,
        "def answer(): return n if os.sep and get_ipython() else 0",
    ],
    "a needed statement that raises": ["n = 42", "n = int(open('no such file').read())", "n = exit()", USES_N],
    "script block": [USES_N, "if __name__ == '__main__':\n    n = 42\n    boom(answer())"],
    "plots": [
        "import matplotlib.pyplot as plt\nimport seaborn as sns\nfrom IPython.display import clear_output",
        """
        def answer():
            fig, (left, right) = plt.subplots(1, 2)
            for _ in range(2):
                clear_output()
            left.plot(boom())
            sns.heatmap([]).set_title("q")
            plt.savefig("no/such/folder.png")
            return 42
        """,
        "plt.plot(boom())",
    ],
    "progress bars": [
        "from tqdm.notebook import tqdm\nfrom tqdm import tqdm_notebook",
        "def answer(): return len(list(tqdm(range(40)))) + len(list(tqdm_notebook(range(2))))",
    ],
}

EXPORTS = {
    "nbconvert": """
        # In[1]:
        get_ipython().run_line_magic('matplotlib', 'inline')
        get_ipython().system('pip install gym')
        get_ipython().magic(u'time a = 2')
        # In[ ]:
        def unfinished():
            x =
        # In[3]:
        get_ipython().run_cell_magic('time', '', 'def answer():\\n    return 40 + a\\n')
        boom(answer())
    """,
    "colab": '''
        """Untitled.ipynb

        Automatically generated by Colab.
        """

        !pip install gym
        from google.colab import drive

        def unfinished():
            # your code

        n = 42

        """# Part 2

        def text(
        """

        # Commented out IPython magic to ensure Python compatibility.
        # %%time
        # def answer():
        #
        #     return n

        boom(answer())
    ''',
    "vscode": """
        # %%
        %matplotlib inline
        class Agent: pass
        # %%
        %%add_to Agent
        def act(self): return 42
        # %% [markdown]
        # Text
        # %%
        def answer(): return Agent().act()
        boom(answer())
    """,
}


def started(source):
    module = ModuleType("trial")
    module.boom = lambda *arguments: pytest.fail("an experiment ran")  # not an Exception, so nothing catches it
    run = NotebookRun(source.excerpt, source.file, module)
    run.start(source.whole)
    return module, run


def load(*cells):
    content = json.loads(notebook(*(cell if isinstance(cell, str) else "" for cell in cells)))
    for saved, cell in zip(content["cells"], cells, strict=True):
        saved.update(cell if isinstance(cell, dict) else {})
    source = source_of("work.ipynb", json.dumps(content).encode(), ["answer"])
    return source, *started(source)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_gives_its_answer(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "tqdm.notebook", None)  # to be restored
    source, module, _ = load(*NOTEBOOKS[name])
    assert module.answer() == 42
    assert b"matplotlib" not in source.code


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_exported_file_gives_its_answer(name, line_end):
    content = textwrap.dedent(EXPORTS[name]).replace("\n", line_end).encode()
    module, _ = started(source_of("work.py", content, ["answer"]))
    assert module.answer() == 42


def test_a_plain_file_is_cut_only_for_a_notebook_assignment():
    content = f'{PLAIN}\nprint("""\n%d items\n""")\nboom(answer())'.encode()
    assert source_of("work.py", content, ["answer"]).excerpt is None
    assert started(source_of("work.py", content, ["answer"], as_notebook=True))[0].answer() == 42


def test_a_function_whose_result_needs_its_drawing_keeps_it():
    cells = "import matplotlib.pyplot as plt", "def answer():\n    figure = plt.figure()\n    return figure"
    assert b"plt.figure()" in source_of("work.ipynb", notebook(*cells), ["answer"]).code


def test_other_names_are_run_when_asked_for():
    _, module, _ = load("log = []", "def answer(): log.append(1)", "def other(): return log", "table = [answer()]")
    module.answer()
    assert "other" not in vars(module)
    assert module.other() == [1]
    assert module.table == [None]
    assert not hasattr(module, "unknown")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["import no_such_package as n", USES_N], ModuleNotFoundError),
        (["m = 1 / 0", "n = m", USES_N], ZeroDivisionError),
        (["n = (", USES_N], SyntaxError),
        (["def answer(first=False): return 1 if first else n", "n = answer(True)"], NeedsExperiment),
    ],
)
def test_a_missing_name_is_traced_to_its_cause(cells, cause):
    _, module, run = load(*cells)
    with pytest.raises(NameError) as raised:
        module.answer()
    assert isinstance(run.cause_of(raised.value), cause)


def test_lines_are_found_in_their_cells():
    source, module, _ = load("md: # Title", "!a \\\n  b\nx = 1", "%%time\n\ndef answer():\n    !ls\n    return 1 / 0")
    with pytest.raises(ZeroDivisionError) as raised:
        module.answer()
    place = source.place(raised.traceback[-1].lineno + 1)
    assert (place.cell, place.line, place.text) == (3, 5, "    return 1 / 0")


@pytest.mark.parametrize("version", [2, 3])
def test_old_formats(version):
    lines = ["def answer():" + ("\n" if version == 3 else ""), "    return 42"]
    cells = [{"cell_type": "heading", "level": 1, "source": ["Title"]}, {"cell_type": "code", "input": lines}]
    content = json.dumps({"nbformat": version, "worksheets": [{"cells": cells}]}).encode()
    source = source_of("old.ipynb", content, ["answer"])
    assert started(source)[0].answer() == 42
    assert source.place(2).cell == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_outputs_do_not_matter(encoding):
    content = notebook(PLAIN, outputs=[{"odd": float("nan"), "text": "\ud800"}]).decode().encode(encoding)
    assert started(source_of("Work.IPYNB", content, ["answer"]))[0].answer() == 42


def test_a_notebook_that_was_renamed_to_py():
    assert started(source_of("work.py", notebook(PLAIN), ["answer"]))[0].answer() == 42


DAMAGED = {
    "empty": b"",
    "cut off": notebook(PLAIN)[:-60],
    "merge conflict": notebook(PLAIN).replace(b' "cells"', b'<<<<<<< HEAD\n "cells"'),
    "web page": b"<!DOCTYPE html><html>",
    "plain text": PLAIN.encode(),
    "no list of cells": b"[1]",
    "not in Jupyter's format": b'{"cells": [{"cell_type": "code", "source": [1]}]}',
    "not UTF-8": b'{"cells": "\xe9"}',
    "nested too deeply": b"[" * 100_000,
    "more than 10,000 cells": notebook(*[""] * 10_001),
    "characters of code": notebook("#" * 1_000_001),
    "too many magics": notebook("!ls\n" * 3000 + "#" * 900_000),
    "depend on each other": notebook("def answer(): pass\nx = 0\n" + "x = abs(x)\n" * 3000 + "answer = answer or x"),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_damage_is_named(cause):
    assert cause in source_of("work.ipynb", DAMAGED[cause], ["answer"]).damage
