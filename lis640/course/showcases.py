"""Cuts a topic's showcase.py into cells that run on a student's own code."""

import ast
import importlib.resources
from collections.abc import Iterator
from dataclasses import dataclass

from lis640.course.exercises import Course
from lis640.course.sources import imports_in, names_in


@dataclass(frozen=True)
class Showcase:
    markdown: str  # its first line is a heading
    code: str
    needs: frozenset[str]  # the exercises that it calls


def showcases(course: Course, topic: str) -> Iterator[Showcase]:
    """None that needs an exercise which the instructor has replaced with one of their own."""
    file = importlib.resources.files("lis640_exercises") / topic / "showcase.py"
    text = file.read_text(encoding="utf-8") if file.is_file() else ""
    module, lines = ast.parse(text), text.splitlines()
    imports = imports_in(module)
    replaced = {n for n, found in course.declarations.items() if found.file in course.private_files}
    for node in module.body:
        if isinstance(node, ast.FunctionDef):
            used = {name: line for name, line in imports.items() if name in names_in(node)}
            needs = frozenset(name for name, line in used.items() if "lis640_solutions" in line)
            header = "".join(f"{line}\n" for name, line in used.items() if name not in needs)
            body = lines[node.body[0].end_lineno : node.end_lineno]
            function = "\n".join([f"def {node.name}():", *body])
            code = f"{header}\n\n{function}\n\n\nlis640.show({node.name})"
            if not needs & replaced:
                yield Showcase(ast.get_docstring(node) or "", code, needs)
