import io
import stat
import zipfile

import pytest
from support import write_tree

from grader.submission import files as limits
from grader.submission.choosing import choose_solution
from grader.submission.submission import read_submission
from grader.submission.wanted import Wanted

CODE = b"def main(): pass\n"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def chosen(submission):
    return choose_solution(submission, Wanted(("main",), "bandits.py")).source.file


def read_zip(tmp_path, content):
    return read_submission(write_tree(tmp_path, {"work.zip": content}) / "work.zip", "ada")


def test_an_enclosing_folder_and_litter_do_not_matter(tmp_path):
    members = {"hw/": b"", "hw\\b.py": CODE, "__MACOSX/hw/._b.py": CODE, "hw/.ipynb_checkpoints/b.py": CODE}
    assert chosen(read_zip(tmp_path, zipped(members))) == "hw/b.py"


def test_a_zip_beside_its_own_unpacked_files_is_one_submission(tmp_path):
    submission = read_submission(write_tree(tmp_path, {"a.py": CODE, "a.zip": zipped({"a.py": CODE})}), "ada")
    assert chosen(submission) == "a.py"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"../up.py": CODE}), "points outside"),
        (zipped({"/abs.py": CODE}), "points outside"),
        (zipped({"C:\\abs.py": CODE}), "points outside"),
        (zipped({"zeros": bytes(limits.MAX_MEGABYTES + 1 << 20)}), "larger than 50 MB"),
        (zipped({f"{n}.py": b"" for n in range(limits.MAX_FILES + 1)}), "more than 200 files"),
        (zipped({"b.zip": zipped({"c.zip": zipped({"a.py": CODE})})}), "nested more than 2"),
        (zipped({"d/" * 20 + "a.py": CODE}), "nested more than 12"),
        (zipped({"a": b"", "a/b.py": CODE}), "both a file and a folder"),
        (zipped({"a" * 300: b""}), "longer than 255"),
        (zipped({"a.py": CODE}, zipfile.ZIP_BZIP2), "unusual method"),
        (zipped({"a.py": CODE})[:-9], "cannot be read as a zip"),
        (b"", "cannot be read as a zip"),
    ],
    ids=range(12),
)
def test_an_archive_past_the_limits_is_refused_with_the_cause(tmp_path, content, cause):
    assert cause in read_zip(tmp_path, content).refusal
    assert [path.name for path in tmp_path.iterdir()] == ["work.zip"]


def test_links_are_not_followed(tmp_path):
    write_tree(tmp_path, {"private/solution.py": CODE, "ada/a.py": CODE})
    (tmp_path / "ada/file.py").symlink_to(tmp_path / "private/solution.py")
    (tmp_path / "ada/folder").symlink_to(tmp_path / "private")
    assert list(read_submission(tmp_path / "ada", "ada").files) == ["a.py"]
    link = zipfile.ZipInfo("link.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "link.py" not in read_zip(tmp_path, zipped({link: "../private/solution.py"})).files


def test_a_single_file_brings_only_the_neighbours_that_it_uses(tmp_path):
    tree = {
        "a.py": "import util\nload('q.npy')",
        "util.py": "from pkg.x import y",
        "pkg/x.py": "",
        "q.npy": "",
        "b.py": CODE,
    }
    submission = read_submission(write_tree(tmp_path, tree) / "a.py", "ada", with_neighbours=True)
    assert sorted(submission.files) == ["a.py", "pkg/x.py", "q.npy", "util.py"]
