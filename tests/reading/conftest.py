import io
import json
import tarfile
import zipfile

import pytest

from lis640_grader.reading import Code, submission_from_files


@pytest.fixture(scope="session")
def notebook():
    """The bytes of a notebook with these cells: code, or pairs of a type and a text."""

    def build(*cells):
        pairs = (("code", cell) if isinstance(cell, str) else cell for cell in cells)
        cells = [{"cell_type": type, "source": text, "outputs": []} for type, text in pairs]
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
def tarred():
    def build(files, mode="w:gz"):
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode=mode) as archive:
            for name, data in files.items():
                entry = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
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
