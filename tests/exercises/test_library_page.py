"""Runs the code on the library's page, and the network of the authoring guide."""

import re

from lis640_grader.audit.auditing import audit
from lis640_grader.authoring.files import load_file


def block(page, language):
    """The page's last in this language."""
    *_, code = re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    return code


def test_its_code_runs(repo):
    names = {}
    exec(block(repo / "docs/library.md", "python"), names)
    assert names["dscores"].shape == (8, 10)


def test_the_guides_network_passes_an_audit(repo, tmp_path):
    (tmp_path / "guide_network.py").write_text(block(repo / "docs/authoring.md", "py"))
    declared = load_file(tmp_path / "guide_network.py").perceptron
    assert audit(declared, seeds=[1, 2], mutate=False).problems == ()
