"""Opens the grades of homework or of an exam, for the commands that work on either."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from lis640.assessment.model import GRADES, STORED, load_exam
from lis640.gradebook.book import Gradebook, open_gradebook
from lis640.publish.grades import Published, publish


@contextmanager
def open_grades(folder: Path) -> Iterator[tuple[Gradebook, Callable[[], Published]]]:
    """Also gives the function that publishes them. An exam's own folder stands for its grades."""
    if folder.resolve().match(GRADES) and (folder.resolve().parents[1] / STORED).exists():
        folder = folder.resolve().parents[1]
    if not (folder / STORED).exists():
        with open_gradebook(folder, create=False) as book:
            yield book, partial(publish, book)
        return
    from lis640.publish.exam_report import publish_exam

    with open_gradebook(folder / GRADES, create=False) as book:
        yield book, partial(publish_exam, folder, load_exam(folder), book)
