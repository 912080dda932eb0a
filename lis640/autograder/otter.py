"""An Otter plugin that grades in lis640's confined worker, and gives Otter nothing to run."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from otter.plugins import AbstractOtterPlugin
from otter.test_files.abstract_test import TestCaseResult

from lis640.marking.bundle import KEYS, grade_folder
from lis640.render.cells import ipynb_bytes
from lis640.render.terminal import as_text

FOLDER = "lis640_bundle"  # among the bundle's files, which Otter copies beside the submission
_OTTERS = ("tests", "__init__.py", FOLDER)


class Confined(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, config: Any) -> None:
        """Moves the student's files out of Otter's way, then grades them.

        Otter would unpickle their .OTTER_LOG, and its kernel would import their modules.
        """
        notebook = Path(self.submission_path)
        folder, root = notebook.parent, notebook.parent.parent
        received = root / "received"
        received.mkdir()
        for path in sorted(folder.iterdir()):
            if path.name not in _OTTERS:
                shutil.move(path, received)
        notebook.write_bytes(ipynb_bytes([]) if notebook.suffix == ".ipynb" else b"")
        keys, trust = root / "source/files" / FOLDER / KEYS, os.environ.get("LIS640_TRUST") == "1"
        self._report, self._questions = grade_folder(
            received, keys, [folder, root / "results"], trust
        )

    def before_execution(self, submission: Any) -> Any:
        submission.cells = []
        return submission

    def after_grading(self, results: Any) -> None:
        for result in (*self._report.exercises, *self._questions):
            file = results.get_result(result.name)
            case, passed = file.test_cases[0], result.status == "passed"
            file.test_case_results = [TestCaseResult(case, as_text([result]), passed)]
            file.update_score(result.score)
        for result in self._questions:
            # Otter would tell students that a file with only hidden cases has passed.
            file = results.get_result(result.name)
            note = "It can be read. Whether it is right is shown with the grades."
            case = replace(file.test_cases[0], hidden=False, points=0, success_message=note)
            readable = result.status in ("passed", "failed")
            file.test_case_results.append(
                TestCaseResult(case, "" if readable else result.message, readable)
            )
        results.set_output("\n".join(self._report.notes))
