"""A QTI 1.2 package in Canvas's dialect: one quiz, with a group of variants for each question."""

import io
import itertools
import zipfile
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from lis640.assessment.model import Outline
from lis640.publish.lms.items import (
    Losses,
    Pool,
    figure_file,
)
from lis640.publish.lms.qti import field, scored_item, text_item
from lis640.publish.lms.tree import tag, xml_bytes
from lis640.render.markdown import block_html


def canvas_package(outline: Outline, pools: Sequence[Pool], quiz: str, losses: Losses) -> bytes:
    """`quiz` is an identifier. A later import with the same one updates the quiz."""
    by_name = {pool.task.name: pool for pool in pools}
    entries = []
    for at, section in enumerate(outline.sections, 1):
        if section.instructions:
            entries.append(text_item(f"{quiz}_s{at}", section.title, section.instructions))
        entries += [_group(quiz, by_name[task.name], losses) for task in section.tasks]
    attempts = tag("qtimetadata", field("cc_maxattempts", "1"))
    root = tag("section", *entries, ident="root_section")
    assessment = tag("assessment", attempts, root, ident=quiz, title=outline.title)
    figures = {
        i.question.figure for p in pools for i in p.items if i.question and i.question.figure
    }
    images = {f"images/{name}": png for name, png in sorted(map(figure_file, figures))}
    namespace = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
    return _zipped(
        {
            "imsmanifest.xml": xml_bytes(_manifest(quiz, list(images))),
            f"{quiz}/{quiz}.xml": xml_bytes(tag("questestinterop", assessment, xmlns=namespace)),
            f"{quiz}/assessment_meta.xml": xml_bytes(_settings(outline, quiz)),
            **images,
        }
    )


def _manifest(quiz: str, images: list[str]) -> Element:
    def resource(identifier: str, kind: str, path: str, *more: Element) -> Element:
        return tag(
            "resource", tag("file", href=path), *more, identifier=identifier, type=kind, href=path
        )

    meta, learning = f"{quiz}_meta", "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    resources = [
        resource(
            quiz, "imsqti_xmlv1p2", f"{quiz}/{quiz}.xml", tag("dependency", identifierref=meta)
        ),
        resource(meta, learning, f"{quiz}/assessment_meta.xml"),
        *(resource(f"{quiz}_image{at}", "webcontent", path) for at, path in enumerate(images)),
    ]
    return tag(
        "manifest",
        tag("metadata", tag("schema", "IMS Content"), tag("schemaversion", "1.1.3")),
        tag("organizations"),
        tag("resources", *resources),
        identifier=f"{quiz}_manifest",
        xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
    )


def _settings(outline: Outline, quiz: str) -> Element:
    """Unpublished, with one attempt, and no feedback until the instructor shows it."""
    settings = {
        "title": outline.title,
        "description": block_html(outline.instructions),
        "shuffle_answers": "true",
        "hide_results": "always",
        "quiz_type": "assignment",
        "points_possible": f"{outline.points:g}",
        "show_correct_answers": "false",
        "allowed_attempts": "1",
        "available": "false",
    }
    elements = itertools.starmap(tag, settings.items())
    return tag(
        "quiz", *elements, identifier=quiz, xmlns="http://canvas.instructure.com/xsd/cccv1p0"
    )


def _group(quiz: str, pool: Pool, losses: Losses) -> Element:
    ident = f"{quiz}_q{pool.number}"
    points = tag("selection_extension", tag("points_per_item", f"{pool.task.points:g}"))
    selection = tag("selection_ordering", tag("selection", tag("selection_number", "1"), points))
    items = [
        scored_item(f"{ident}_{at}", pool, item, losses) for at, item in enumerate(pool.items, 1)
    ]
    return tag("section", selection, *items, ident=ident, title=pool.title)


def _zipped(files: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as package:
        for name, content in files.items():
            package.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
