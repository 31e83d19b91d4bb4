import re
from pathlib import Path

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
    return [sorted(each.split(", ")) for each in re.findall(r"[Aa]like .*: (.*)", desk.printed)]


def test_a_disguised_copy_is_flagged_and_nothing_else(desk):
    assert flagged(desk, WORK, example("rl_basics/solution.py"), DISGUISED) == [[ADA, CLEO]]


def test_a_copy_in_a_notebook_is_flagged_unless_its_text_names_the_team(desk):
    def handed_in(heading):
        ada = notebook(heading, "%matplotlib inline", WORK, outputs=[{"text": "Episode 1"}] * 50)
        files = {f"{ADA}/a.ipynb": ada, f"{BEN}/a.py": f"# {ADA}\n{DISGUISED}"}
        desk.grade(files | {f"0000001{n}{ADA[8:]}/a.py": code for n, code in enumerate(OTHERS)}, "--similarity")
        return desk.printed

    assert "Similar code" in handed_in("md: # Mine")
    assert "Similar code" not in handed_in(f"md: With {BEN}")


def test_the_template_is_nobodys_work(desk):
    template = example("policy_iteration/template.py")
    assert flagged(desk, template, template, template + "\nprint(1)") == []


def test_teammates_are_not_flagged_but_listing_the_source_hides_nothing(desk):
    team = f"# {ADA}\n# {BEN}\n"
    assert flagged(desk, team + WORK, team + DISGUISED, "") == []
    assert flagged(desk, WORK, team + DISGUISED, "") == [[ADA, BEN]]


def test_findings_last_until_the_files_change(desk):
    def pages():
        return [path.read_text() for path in Path("grades/review/quiz/similar").glob("*")]

    flagged(desk, WORK, WORK, WORK)
    assert f"Identical files: {ADA}, {BEN}, {CLEO}" in desk.printed
    before = pages()
    assert "Identical files" in desk.run("grade") and pages() == before

    desk.grade({f"{ADA}/a.py": OTHERS[0]})
    [page] = pages()
    assert f"Identical files: {BEN}, {CLEO}" in desk.printed and BEN in page and ADA not in page
    desk.grade({f"{BEN}/a.py": OTHERS[1]})
    assert "Similar code" not in desk.printed + Path("grades/index.html").read_text() and pages() == []


def test_the_marks_are_on_the_shared_lines_in_a_file_and_in_a_notebook(desk):
    own = "def mine(x):\n    return {x: [x ** 7 for x in sorted(x) if x % 13], -x: lambda: x @ x}\n"
    files = {f"{ADA}/a.py": f"\n\n# Mine\nclass Mine: pass\n{WORK}".replace("\n", "\r\n")}
    desk.grade(files | {f"{BEN}/a.ipynb": notebook("md: Hello", own, "md: Next", WORK)}, "--similarity")
    [page] = Path("grades/review/quiz/similar").glob("*")
    in_file, in_notebook = (
        [int(line) for line in re.findall(r'data-line="(\d+)" class="shared"', side)]
        for side in page.read_text().split("<article")[1:]
    )
    assert len(in_notebook) > 20 and [line - 4 for line in in_file] == in_notebook
    assert all(WORK.splitlines()[line - 1].strip()[:1] not in ("", "#") for line in in_notebook)
