"""Time every page of the app in a browser, with 100 novels stored: python benchmarks/library_pages.py FOLDER_OF_NOVELS

It works in a data folder of its own. The mentions come from a plain search for names and pronouns, and no model runs.
"""

import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import typer
from browsing import laptop_page, serving
from playwright.sync_api import Locator, Page

from meicore import Annotation, Entity, Mention, Story
from meicore.evaluation.kinds import speech_in
from meicore.formats import read_story
from meicore.story import Role, Voice
from meicore.workspace import Workspace

CAST_SIZE = 8
TARGET_SECONDS = 1.0
# A run of the page's script has begun and ended, and the browser has drawn a frame since.
WATCH = """() => {
    const app = document.querySelector("[data-test-script-state]");
    window.drawn = new Promise((resolve) => {
        let began;
        addEventListener("pointerdown", (event) => (began = event.timeStamp), { capture: true, once: true });
        const observer = new MutationObserver(() => {
            if (!began || app.dataset.testScriptState !== "notRunning") return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - began) / 1000)));
        });
        observer.observe(app, { attributeFilter: ["data-test-script-state"] });
    });
}"""


def searched(story: Story) -> Annotation:
    """About as much as a model finds: each pronoun goes to the name before it, and the cast speak in turn."""
    counts = Counter(re.findall(r"(?<=[a-z,] )[A-Z][a-z]{3,}", story.text))
    names = [name for name, _ in counts.most_common(CAST_SIZE)]
    mentions, latest = [], names[0]
    for match in re.finditer(rf"\b(?:({'|'.join(names)})|[Hh]e|[Ss]he|him|his|her)\b", story.text):
        latest = match[1] or latest
        mentions.append(Mention(*match.span(), match[0], latest, 0.9))
    voices = tuple(Voice(span, Role.SPEAKER, name) for span, name in zip(speech_in(story), cycle(names)))
    return Annotation(story, tuple(map(Entity, names)), tuple(mentions), model="names", voices=voices)


def stock(home: Path, folder: Path, count: int) -> None:
    """The longest comes last, and so is the one that the pages open."""
    paths = sorted(islice(cycle(sorted(folder.glob("*.txt"))), count), key=lambda path: path.stat().st_size)
    words = mentions = 0
    with closing(Workspace(home)) as workspace:
        for number, path in enumerate(paths, 1):
            story = read_story(path.read_bytes(), path.name)
            record = workspace.add_story(replace(story, title=f"{story.title} {number}"))
            desk, found = workspace.desk(record), searched(story)
            desk.add_entities(found.entities)
            desk.show(found)
            words, mentions = words + record.words, mentions + len(found.mentions)
    typer.echo(f"{count} novels, {words:,} words, {mentions:,} mentions. The one opened has {record.words:,} words.")


def targets(page: Page) -> Iterator[tuple[str, Callable[[], Locator]]]:
    """What to click for each page, beginning and ending at the Library."""
    links = page.get_by_test_id("stTopNavLink")
    names = [text.split()[-1] for text in links.all_inner_texts() if text.strip()]
    yield "Contents", lambda: page.locator("[class*=st-key-contents-] button:visible").first
    for name in [*dict.fromkeys(names[1:]), names[0]]:
        yield name, partial(page.get_by_role, "link", name=name)


def seconds_after_click(page: Page, target: Locator) -> float:
    page.wait_for_timeout(500)
    page.evaluate(WATCH)
    target.click()
    return float(page.evaluate("window.drawn"))


def measure(url: str, rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    with laptop_page() as page:
        began = time.perf_counter()
        page.goto(url)
        page.get_by_role("button", name="Add story").wait_for()
        typer.echo(f"The server's first page, with its imports: {time.perf_counter() - began:.2f} s")
        for name, target in list(targets(page)) * rounds:
            times.setdefault(name, []).append(seconds_after_click(page, target()))
            if page.get_by_test_id("stException").count():
                raise SystemExit(f"The {name} page failed.")
    return times


def main(folder: Path, novels: int = 100, rounds: int = 5) -> None:
    with tempfile.TemporaryDirectory() as home:
        stock(Path(home), folder, novels)
        with serving(Path(home)) as url:
            times = measure(url, rounds + 1)
    typer.echo(f"{'seconds':<12}{'first':>8}{'median':>8}{'worst':>8}   of the later visits; target {TARGET_SECONDS} s")
    for name, (first, *later) in times.items():
        typer.echo(f"{name:<12}{first:>8.2f}{statistics.median(later):>8.2f}{max(later):>8.2f}")


if __name__ == "__main__":
    typer.run(main)
