"""Limits that an assignment with large models raises."""

import pytest
from support import RETURNS_TRUE, rlgrade, write_tree

THREADS = """
    import threading, time
    def main():
        threading.stack_size(1 << 18)
        done = threading.Event()
        for _ in range(300):
            threading.Thread(target=done.wait, daemon=True).start()
        time.sleep(0.5)
        return True
"""


@pytest.mark.parametrize(("toml", "message"), [("", "more than 256 threads"), ("limits.threads = 400", "")])
def test_the_limit_on_threads_can_be_raised(make_assignment, grade_code, toml, message):
    [result] = grade_code(make_assignment(RETURNS_TRUE, toml), THREADS).test_results
    assert message in result.message and result.score == (not message)


def test_a_submission_larger_than_the_usual_working_folder(make_assignment, tmp_path):
    write_tree(tmp_path, {"trial.py": "import os\ndef main(): return os.path.getsize('model.pt') == 140 << 20"})
    with (tmp_path / "model.pt").open("wb") as model:
        model.truncate(140 << 20)
    checked = rlgrade("check", tmp_path, "-a", make_assignment(RETURNS_TRUE, "limits.submission_mb = 150"))
    assert checked.returncode == 0, checked.stdout + checked.stderr
