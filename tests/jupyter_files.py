"""Makes notebooks for tests."""

import json
import textwrap


def notebook(*cells, outputs=()):
    """A cell that starts with `md:` is Markdown."""

    def cell(text):
        source = textwrap.dedent(text).strip("\n").splitlines(keepends=True)
        if text.startswith("md:"):
            return {"cell_type": "markdown", "metadata": {}, "source": source}
        return {"cell_type": "code", "metadata": {}, "source": source, "outputs": outputs, "execution_count": None}

    content = {"cells": list(map(cell, cells)), "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, indent=1).encode()
