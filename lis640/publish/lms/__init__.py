"""An exam as a quiz for Canvas or Moodle, where the LMS draws the variants and marks."""

from collections.abc import Mapping

from lis640.assessment.model import Outline, QuestionTask
from lis640.assessment.papers import derived_seed, draw_pool
from lis640.assessment.proofreading import with_questions
from lis640.publish.lms.canvas import canvas_package
from lis640.publish.lms.moodle import moodle_xml
from lis640.publish.lms.variants import Losses, Pool, question_variant, task_variant
from lis640_grader.questions import Template

CANVAS, MOODLE, NOTES = "canvas-qti.zip", "moodle.xml", "what-differs.txt"
_BOTH = "The LMS marks by itself. It reads plain numbers, and no unit or expression such as 3/4."
_MOODLE = (
    "- The file fills a question bank, and holds no instructions or sections. Make a quiz, copy "
    "the instructions into it, and add one random question from each category, with its points."
)


def lms_files(
    outline: Outline, templates: Mapping[str, Template], seed: int, size: int
) -> dict[str, bytes]:
    """Both LMS files, and a note of what each could not carry."""
    pools = [
        Pool(number, task, [*map(question_variant, draw_pool(templates[task.name], seed, size))])
        if isinstance(task, QuestionTask)
        else Pool(number, task, [task_variant(task)])
        for number, task in enumerate(outline.tasks, 1)
    ]
    drawn = [variant.question for pool in pools for variant in pool.variants if variant.question]
    outline = with_questions(outline, drawn, templates)
    canvas, moodle = Losses(), Losses()
    quiz = f"lis640_{derived_seed(seed, 'quiz', outline.title):016x}"
    files = {
        CANVAS: canvas_package(outline, pools, quiz, canvas),
        MOODLE: moodle_xml(outline, pools, moodle),
    }
    marks = [f"- {pool.title}: {pool.task.points:g}" for pool in pools]
    notes = [_BOTH, "", "CANVAS", *canvas.lines(), "", "MOODLE", _MOODLE, *moodle.lines()]
    return files | {NOTES: "\n".join([*notes, "", "POINTS", *marks, ""]).encode()}
