"""Runs the code on the library's page."""

import re

from lis640_grader.audit.auditing import audit
from lis640_grader.authoring.files import load_file


def test_its_code_runs_and_its_network_passes_an_audit(repo, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (repo / "docs/library.md").read_text(), re.DOTALL)
    (tmp_path / "library_page.py").write_text("\n".join(blocks))
    declared = load_file(tmp_path / "library_page.py").perceptron
    assert audit(declared, seeds=[1, 2], mutate=False).problems == ()
