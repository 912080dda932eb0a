"""The zips for Gradescope and Otter, and Otter's tests. They hold keys, and no reference code."""

import importlib.metadata
import importlib.resources
import json

from lis640.marking.bundle import KEYS, Bundle
from lis640.publish.archives import inside, zip_bytes
from lis640.publish.carried_code import code_for
from lis640.storage.stored import encode_stored
from lis640.student.scheme import Scheme

_OTTER = "otter-grader[grading]>=7,<8"
_RUN_OTTER = """\
from pathlib import Path

from otter.run.run_autograder import main

root = Path(__file__).resolve().parents[1]
# The image of `otter grade` has an empty one, which Otter cannot read for a plugin.
metadata = root / "submission_metadata.json"
if not (metadata.exists() and metadata.read_bytes().strip()):
    metadata.write_text("{}")
main(str(root))
"""
_TEST = """\
from otter.test_files import test_case

OK_FORMAT = False
name = {name!r}


@test_case(points={points!r}, hidden={hidden})
def cases(env):
    {body}
"""
_PUBLIC_BODY = "from lis640.live.checks import require\n\n    require(name, env)"
_PLUGIN_BODY = 'raise RuntimeError("The lis640 plugin should have replaced this result.")'


def gradescope_zip(bundle: Bundle) -> bytes:
    files, requirements = _payload(bundle, "lis640.autograder.gradescope")
    return zip_bytes(_scripts("gradescope.sh", requirements) | files)


def otter_zip(bundle: Bundle) -> bytes:
    files, requirements = _payload(bundle, "lis640.autograder.otter")
    config = {"plugins": ["lis640.autograder.otter.Confined"], "show_hidden": True}
    return zip_bytes(
        _scripts("otter.sh", [*requirements, _OTTER])
        | {"otter_config.json": json.dumps(config).encode(), "run_otter.py": _RUN_OTTER.encode()}
        | _tests(bundle.private, _PLUGIN_BODY)
        | inside("files/lis640_bundle", files)
    )


def otter_tests(public: Scheme) -> dict[str, bytes]:
    """For `otter.Notebook().check(name)`, beside the student's notebook."""
    return _tests(public, _PUBLIC_BODY)


def _tests(scheme: Scheme, body: str) -> dict[str, bytes]:
    questions = {asked.name for asked in scheme.questions}
    return {
        f"tests/{name}.py": _TEST.format(
            name=name, points=points, hidden=name in questions, body=body
        ).encode()
        for name, points in scheme.points.items()
        if name not in scheme.written
    }


def _payload(bundle: Bundle, entry: str) -> tuple[dict[str, bytes], list[str]]:
    code = code_for(entry)
    return inside("code", code.files) | {KEYS: encode_stored(bundle)}, code.requirements


def _scripts(runner: str, requirements: list[str]) -> dict[str, bytes]:
    """torch is the version that made the keys."""
    torch = f"torch=={importlib.metadata.version('torch').partition('+')[0]}"
    lines = [torch if line.startswith("torch") else line for line in requirements]
    names = {"setup.sh": "setup.sh", "run_autograder": runner, "environment.yml": "environment.yml"}
    scripts = importlib.resources.files(__package__) / "scripts"
    texts = {name: (scripts / file).read_text(encoding="utf-8") for name, file in names.items()}
    texts["requirements.txt"] = "\n".join([*lines, ""])
    return {name: text.encode() for name, text in texts.items()}
