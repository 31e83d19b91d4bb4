"""Files that students hand in, for the tests of choosing and loading."""

import ast
import io
import tarfile
import zipfile

from support import example

RIGHT = example("bandits/accepted/plain.py")
WRONG = RIGHT.replace("n = np.zeros", "n = np.ones")
TEMPLATE = example("bandits/template.py")
SIGNED_TEMPLATE = f'# Ada Example\n__author__ = "Ada"\nimport os\n{ast.unparse(ast.parse(TEMPLATE))}\n'
PARSER, _, _body = RIGHT.partition("def main")
MAIN = f"import numpy as np\ndef main{_body}"
PLOT = "import numpy\ndef main():\n    print('a plot')\n"


def as_bytes(files):
    return {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}


def as_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in as_bytes(files).items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def as_tar(files, mode="w:gz"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in as_bytes(files).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
