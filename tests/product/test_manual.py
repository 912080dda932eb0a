"""Every command line in the manual is one that lis640 takes, and every link leads somewhere."""

import re
import shlex

import click
import pytest

from lis640.cli import main


@pytest.fixture(scope="module")
def pages(repo):
    starter = repo / "exercises/lis640_exercises/starter/README.md"
    return [repo / "README.md", *sorted((repo / "docs").glob("*.md")), starter]


@pytest.fixture
def parse(monkeypatch):
    """Parses without running, and takes any path as existing."""
    monkeypatch.setattr(click.Path, "convert", lambda _type, value, _option, _context: value)

    def run(words):
        command, words = main, list(words)
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            name = words.pop(0)
            command = command.get_command(click.Context(command), name)
            assert command is not None, f"There is no command called {name}."
        if not isinstance(command, click.Group):
            command.make_context("lis640", words)

    return run


def anchors(prose):
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_command_line_parses(pages, commands_in, parse):
    lines = [words[1:] for page in pages for words in commands_in(page) if words[0] == "lis640"]
    assert len(lines) > 40
    for words in lines:
        parse(words)


def test_every_command_named_in_a_sentence_exists_with_its_options(pages, prose_of, parse):
    spans = [s for page in pages for s in re.findall(r"`lis640\s([^`]+)`", prose_of(page))]
    assert len(spans) > 10
    for words in map(shlex.split, spans):
        if words[0] != "COMMAND":
            placeholders = ["1" if word.isupper() else word for word in words]
            try:
                parse(placeholders)
            except click.MissingParameter:
                continue  # a sentence may leave arguments out


@pytest.mark.parametrize("line", ["grade hw.py --clas", "release hw.toml", "quiz -n many"])
def test_a_wrong_line_would_be_noticed(line, parse):
    with pytest.raises(click.UsageError):
        parse(line.split())


def test_every_relative_link_resolves(pages, prose_of):
    texts = {page: re.sub("`[^`\n]*`", "", prose_of(page)) for page in pages}
    links = [(p, link) for p in pages for link in re.findall(r"\]\(([^)\s]+)\)", texts[p])]
    assert len(links) > 20
    broken = []
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if "://" in link:
            continue
        if not target.exists() or (anchor and anchor not in anchors(prose_of(target))):
            broken.append(f"{page.name}: {link}")
    assert broken == []
