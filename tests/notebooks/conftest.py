import nbformat
import pytest
from nbclient import NotebookClient

from lis640.student.checking import check_file
from lis640.student.sandbox import start_sandbox


@pytest.fixture(scope="package")
def execute(home):
    """Runs a notebook in a real kernel, shared between tests but emptied before each."""
    client = NotebookClient(nbformat.v4.new_notebook(), timeout=600)

    def run(path, allow_errors=False):
        notebook = client.nb = nbformat.read(path, as_version=4)
        reset = f"import os; os.chdir({str(path.parent)!r})\n%reset -f"
        client.allow_errors = allow_errors
        notebook.cells.insert(0, nbformat.v4.new_code_cell(reset))
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        del notebook.cells[0]
        return notebook

    with client.setup_kernel():
        yield run


@pytest.fixture(scope="package")
def shown():
    """What the cells that mention some text have displayed."""

    def outputs(notebook, text, kind="text/plain"):
        cells = [c for c in notebook.cells if c.cell_type == "code" and text in c.source]
        return [o.data[kind] for c in cells for o in c.outputs if kind in o.get("data", {})]

    return outputs


@pytest.fixture(scope="package")
def check_saved(home):
    with start_sandbox(trust=False) as sandbox:
        yield lambda path, public=None: check_file(path, public, (), sandbox)
