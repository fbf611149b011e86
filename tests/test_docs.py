"""The manual's examples run, and its links lead somewhere. `test_cli.py` checks that it names every option."""

import ast
import pkgutil
import re
import runpy
import shlex
import tomllib
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from itertools import dropwhile, pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import books
import pytest
import salt_house
import typer
from conll_files import conll
from markdown_it import MarkdownIt
from typer.main import get_command
from typer.testing import CliRunner

import meicore
import meicore.spacy_component  # a checkout that is not installed has no entry points
from meicore.cli import mei
from meicore.formats import json as our_json
from meicore.samples import samples
from meicore.work import Origin, Work

CHECKOUT = Path(__file__).resolve().parent.parent
PAGES = ["README.md", "db/README.md", *sorted(f"docs/{page.name}" for page in (CHECKOUT / "docs").glob("*.md"))]
GUIDES = ["README.md", *(f"docs/{name}.md" for name in ("scholars", "annotators", "researchers", "formats", "corpora"))]
COMMANDS = get_command(mei).commands
# These need corpora, a server, a cluster or minutes of training, so they are only parsed.
OUT_OF_REACH = re.compile(r"\bDATA\b|llm:|--workers|--scheduler|mei train")


@cache
def tokens(page):
    blocks = MarkdownIt("commonmark").enable("table").parse((CHECKOUT / page).read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def examples(page, *languages):
    return [token for token in tokens(page) if token.type == "fence" and token.info in languages]


def commands_in(script):
    """The words of each command of each pipe, without comments, variables and redirection."""
    for line in script.replace("\\\n", " ").splitlines():
        for command in line.partition(" > ")[0].split(" | "):
            if words := list(dropwhile(re.compile(r"[A-Z_]+=").match, shlex.split(command, comments=True))):
                yield words


def parse(command, arguments):
    if hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context("example", list(arguments))


def benchmark(script):
    names = runpy.run_path(str(CHECKOUT / script))
    if "commands" in names:
        return get_command(names["commands"])
    single = typer.Typer()
    single.command()(names["main"])
    return get_command(single)


def check(words):
    match words:
        case ["mei", *arguments]:
            parse(get_command(mei), arguments)
        case ["python", "-m", module, *arguments] if module.startswith("benchmarks."):
            parse(benchmark(f"{module.replace('.', '/')}.py"), arguments)
        case ["python", "-m", module, *_]:
            assert find_spec(module)
        case ["python", script, *arguments]:
            parse(benchmark(script), arguments)
        case ["make", target]:
            assert f"\n{target}:" in (CHECKOUT / "Makefile").read_text("utf-8")
        case ["pytest", path]:
            assert (CHECKOUT / path).exists()
        case ["pip", "install", wanted]:
            project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
            assert wanted in [f".[{extra}]" for extra in project["optional-dependencies"]]
        case _:
            assert words[0] == "pandoc", f"Nothing checks {shlex.join(words)}"


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "sh", "python")])
def test_every_command_has_real_options(page, monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT / "benchmarks")
    for example in examples(page, "sh"):
        for words in commands_in(example.content):
            check(words)
    for example in examples(page, "python"):
        for node in ast.walk(ast.parse(example.content)):
            if isinstance(node, ast.List) and ast.unparse(node).startswith("['mei'"):
                check([word.value if isinstance(word, ast.Constant) else "x" for word in node.elts])


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The files that the examples name, as small stories of our own."""
    story = salt_house.tagged()
    parts = re.split(r"(Chapter \d)\n\n", story.text)[1:]
    chapters = {title: text.strip().split("\n\n") for title, text in zip(parts[::2], parts[1::2], strict=True)}
    checked = tuple(replace(mention, status=meicore.Status.CHECKED) for mention in story.mentions)
    reviewed = replace(story, mentions=checked, reviewed=(meicore.Span(0, len(story.text)),))
    files = {
        "pride.epub": books.epub({"One": ["Elizabeth met Mr. Darcy at the gate. He bowed, and she laughed at him."]}),
        "salt-house.epub": books.epub(chapters),
        "corrected.txt": story.text.replace("umbrella", "parasol"),
        "ann.json": our_json.dumps(Work(reviewed, Origin("Ann"))),
        "ben.json": our_json.dumps(Work(reviewed, Origin("Ben"))),
        "gold.json": our_json.dumps(samples()[0]),
        "gold.conll": conll("quay", "Ada/(0) ran .", *["She/(0) fell ."] * 4),
        "their-output.conll": conll("quay", "Ada/(3) ran .", *["She/(3) fell ."] * 3, "She/(4) fell ."),
        "casts.csv": examples("docs/corpora.md", "csv")[0].content,
        "novels/salt-house.txt": story.text,
        "novels/emma.epub": books.epub({"One": ["Emma saw Mr. Knightley. He asked if Miss Woodhouse was well."]}),
        "novels/bronte/jane-eyre.txt": "I shut the door. “Jane Eyre,” said Bessie, “you are late.”",
    }
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def run(words):
    """In this process and at the fast size, for speed. A story stands in for whatever is piped in."""
    arguments = [str(name) for word in words[1:] for name in (Path().glob(word) if "/*" in word else [word])]
    fast = ["--fast"] * any("--fast" in option.opts for option in COMMANDS[words[1]].params)
    result = CliRunner().invoke(mei, arguments + fast, input="Ada ran. She fell.", catch_exceptions=False)
    assert result.exit_code == 0, f"{shlex.join(words)}\n{result.output}"
    assert not re.search("matched|found: 0|not in the folder", result.stderr), result.stderr
    for option, path in pairwise(arguments):
        if option in ("-o", "--heatmap", "--errors"):
            assert Path(path).exists()


@pytest.mark.parametrize("page", GUIDES)
def test_a_guides_examples_run_in_order(page, readers_folder, monkeypatch):
    monkeypatch.setattr(meicore, "load", partial(meicore.load, fast=True))
    names, ran = {}, 0
    for example in examples(page, "sh", "python"):
        if example.info == "sh":
            for words in commands_in(example.content):
                if words[0] == "mei" and not OUT_OF_REACH.search(" ".join(words)):
                    run(words)
                    ran += 1
        elif not OUT_OF_REACH.search(example.content):
            exec(compile(example.content, f"{page}, example at line {example.map[0] + 1}", "exec"), names)
    assert ran


def test_the_example_of_our_json_is_gold():
    [example] = examples("docs/formats.md", "json")
    gold = our_json.loads(example.content)
    assert [(mention.text, mention.status) for mention in gold.mentions] == [("Ada", "checked"), ("She", "checked")]


def test_the_reference_lists_real_functions():
    text = (CHECKOUT / "docs/reference.md").read_text("utf-8")
    rows = re.findall(r"^\| `(meicore[\w.]+)` \| (.*)", text, re.MULTILINE)
    analysis = text.partition("### Analysis")[2].partition("\n#")[0]
    rows += [("meicore.analysis", cell) for cell in re.findall(r"^\| (`.*?) \|", analysis, re.MULTILINE)]
    listed = [(module, name) for module, cell in rows for name in re.findall(r"`(\w+)[^`]*`", cell)]
    assert ("meicore.analysis", "concordance") in listed
    assert [(module, name) for module, name in listed if not hasattr(pkgutil.resolve_name(module), name)] == []


def anchors(page):
    """As GitHub makes them."""
    titles = (title.content for opening, title in pairwise(tokens(page)) if opening.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor of each relative link and picture."""
    for token in tokens(page):
        address = urlsplit(unquote(token.attrs.get("href") or token.attrs.get("src") or ""))
        if any(address) and not address.scheme:
            file = (CHECKOUT / page).parent / (address.path or Path(page).name)
            yield file.resolve().relative_to(CHECKOUT).as_posix(), address.fragment


@pytest.mark.parametrize("page", PAGES)
def test_every_link_and_picture_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not (CHECKOUT / file).exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_to():
    files = {file.relative_to(CHECKOUT).as_posix() for file in (CHECKOUT / "docs").rglob("[!.]*.*")}
    assert files - {file for page in PAGES for file, _ in links(page) if file != page} == set()


def test_the_code_names_only_pages_that_exist():
    sources = (file.read_text("utf-8") for file in (CHECKOUT / "meicore").rglob("*.py"))
    named = {page for source in sources for page in re.findall(r"docs/[\w-]+\.md", source)}
    assert named
    assert named <= set(PAGES)
