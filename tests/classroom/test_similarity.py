import re

import pytest
from classes import ADA, BEN, CLEO
from jupyter_files import notebook
from support import example

pytest.importorskip("copydetect")

WORK = example("monte_carlo/solution.py")
DISGUISED = re.sub(r"\b(q|counts|state|following)\b", r"my_\1", WORK).replace("0.99", "0.98") + "\n# All my own.\n"
OTHERS = [example(f"{name}/solution.py") for name in ("bandits", "blackjack", "q_learning", "mc_control")]


def flagged(desk, ada, ben, cleo):
    desk.write({"quiz/template.py": example("policy_iteration/template.py")})
    files = {f"{who}/a.py": code for who, code in zip((ADA, BEN, CLEO), (ada, ben, cleo), strict=True)}
    files |= {f"0000001{n}{ADA[8:]}/a.py": code for n, code in enumerate(OTHERS)}
    plain = desk.grade(files)
    assert desk.grade(files, "--similarity") == plain
    return [sorted(each.split(", ")) for each in re.findall(r"alike: (.*)", desk.printed)]


def test_a_disguised_copy_is_flagged_and_nothing_else(desk):
    assert flagged(desk, WORK, example("rl_basics/solution.py"), DISGUISED) == [[ADA, CLEO]]


def test_a_copy_in_a_notebook_is_flagged_unless_its_text_names_the_team(desk):
    def handed_in(heading):
        ada = notebook(heading, "%matplotlib inline", WORK, outputs=[{"text": "Episode 1"}] * 50)
        files = {f"{ADA}/a.ipynb": ada, f"{BEN}/a.py": f"# {ADA}\n{DISGUISED}"}
        desk.grade(files | {f"0000001{n}{ADA[8:]}/a.py": code for n, code in enumerate(OTHERS)}, "--similarity")
        return desk.printed

    assert "alike" in handed_in("md: # Mine")
    assert "alike" not in handed_in(f"md: With {BEN}")


def test_the_template_is_nobodys_work(desk):
    template = example("policy_iteration/template.py")
    assert flagged(desk, template, template, template + "\nprint(1)") == []


def test_teammates_are_not_flagged_but_listing_the_source_hides_nothing(desk):
    team = f"# {ADA}\n# {BEN}\n"
    assert flagged(desk, team + WORK, team + DISGUISED, "") == []
    assert flagged(desk, WORK, team + DISGUISED, "") == [[ADA, BEN]]
