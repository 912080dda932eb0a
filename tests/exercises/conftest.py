import re

import pytest


@pytest.fixture(scope="session")
def grade_function(grade):
    """Grades the last function that the source defines."""
    return lambda source: grade(source, re.findall(r"^def (\w+)", source, re.MULTILINE)[-1])
