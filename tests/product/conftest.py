import re
import shlex

import pytest

FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="session")
def commands_in():
    """The words of each `lis640` and `cd` line in a page's shell blocks."""

    def find(page):
        for language, block in FENCED.findall(page.read_text(encoding="utf-8")):
            prompt = r"\$ " if language == "console" else r"(?:\$ )?"
            pattern = rf"^{prompt}(?:\S*/)?((?:lis640|cd) .*)"
            for line in re.findall(pattern, block.replace("\\\n", ""), re.MULTILINE):
                yield tuple(shlex.split(line, comments=True))

    return find


@pytest.fixture(scope="session")
def prose_of():
    return lambda page: FENCED.sub("", page.read_text(encoding="utf-8"))
