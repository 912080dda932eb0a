import io
import json
import zipfile

import pytest

from lis640_grader.reading import Code, submission_from_files


@pytest.fixture(scope="session")
def notebook():
    """The bytes of a notebook with these code cells."""

    def build(*cells):
        cells = [{"cell_type": "code", "source": cell, "outputs": []} for cell in cells]
        return json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 0}).encode()

    return build


@pytest.fixture(scope="session")
def zipped():
    def build(files):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return buffer.getvalue()

    return build


@pytest.fixture(scope="session")
def code_of(notebook):
    """Code from a script (str), a notebook (list of cells), or a dict of either by path."""

    def build(files):
        if not isinstance(files, dict):
            files = {"hw.py" if isinstance(files, str) else "hw.ipynb": files}
        data = {
            path: text.encode() if isinstance(text, str) else notebook(*text)
            for path, text in files.items()
        }
        return Code(submission_from_files("hw", data))

    return build
