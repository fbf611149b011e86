"""Time corrections in a real browser, with the real model: python benchmarks/desk_latency.py STORY NAME NAME...

It works in a database of its own, and shares only the data folder's readings, so a story is read at most once.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import typer
from browsing import laptop_page, serving
from playwright.sync_api import Page

from meicore import Entity
from meicore.formats import read_story
from meicore.paths import data_home
from meicore.workspace import Workspace

TARGETS_MS = {"shown": 50, "stored": 300, "relinked": 1000}
KEYS_A_PAGE = 5
PAUSE_MS = 1_500
"""Long enough for the pass over the whole story to have begun, so that each key has to interrupt it."""

DESK = "window.meiDesk"
# Each time runs from the key going down to the end of the frame in which its condition first holds.
STOPWATCH = """(desk) => {
    const { root } = desk, mark = `mark[data-span="${desk.selected.lead.start}:${desk.selected.lead.end}"]`;
    const isStored = () => root.querySelector(".mei-saved").dataset.state === "saved";
    const conditions = {
        shown: () => root.querySelector(mark).dataset.look === "checked",
        stored: isStored,
        relinked: () => isStored() && desk.data.stage !== "page",
    };
    window.times = {};
    const watch = (began, name) => requestAnimationFrame(() => {
        if (!conditions.shown() || !conditions[name]()) return watch(began, name);
        setTimeout(() => (window.times[name] = performance.now() - began));
    });
    window.onBenchmarkKey = (event) => Object.keys(conditions).forEach((name) => watch(event.timeStamp, name));
}"""


def tag(home: Path, story: Path, names: list[str]) -> int:
    with closing(Workspace(home)) as workspace:
        record = workspace.add_story(read_story(story.read_bytes(), story.name))
        desk = workspace.desk(record)
        desk.add_entities([Entity(name) for name in names])
        job = workspace.models.tag(desk, "meira-h")
        if job.wait() is None:
            sys.exit(job.error)
        typer.echo(f"{record.words:,} words, {len(desk.sheet().pages)} pages, {job.result.mentions:,} mentions")
        return record.id


def turn_to(page: Page, share: float) -> None:
    """Open the page so far through the story, and let the model get ready for it, as it does while one reads."""
    starts = page.evaluate(
        f"{DESK}.data.pages.flatMap((page, number) => page.mentions >= {KEYS_A_PAGE} ? [number] : [])"
    )
    page.evaluate(f"{DESK}.perform('turnTo', {starts[int(share * len(starts))]})")
    page.wait_for_function(f"() => !{DESK}.viewpoint.goal && ['story', 'done'].includes({DESK}.data.stage)")


def correct(page: Page, cast_size: int) -> dict[str, float]:
    """Give an unchecked mention to the next member of the cast."""
    marks = page.locator('.mei-text mark:is([data-look="suggested"], [data-look="doubtful"]):not(:has(mark))')
    mark = marks.nth(marks.count() // 2)
    number = int(mark.get_attribute("data-label") or 0) % min(cast_size, 9) + 1
    page.keyboard.press("Escape")
    mark.click()
    page.wait_for_timeout(PAUSE_MS)
    page.evaluate(f"({STOPWATCH})({DESK})")
    page.keyboard.press(str(number))
    page.wait_for_function(f"() => Object.keys(window.times).length === {len(TARGETS_MS)}", polling=200)
    times: dict[str, float] = page.evaluate("window.times")
    return times


def measure(url: str, cast_size: int, keys: int) -> Iterator[dict[str, float]]:
    with laptop_page() as page:
        page.add_init_script("addEventListener('keydown', (e) => /\\d/.test(e.key) && window.onBenchmarkKey(e), true)")
        page.goto(url)
        page.locator(".mei-legend button").first.wait_for()
        page.get_by_role("progressbar").wait_for(state="detached")
        for key in range(keys):
            if key % KEYS_A_PAGE == 0:
                turn_to(page, key / keys)
            yield correct(page, cast_size)


def main(story: Path, names: list[str], keys: int = 20) -> None:
    readings = data_home() / "readings"
    readings.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "readings").symlink_to(readings.resolve(), target_is_directory=True)
        story_id = tag(home, story, names)
        with serving(home) as url:
            trials = list(measure(f"{url}/annotate?story={story_id}", len(names), keys))
    typer.echo(f"{f'ms, {keys} keys':<14}{'median':>8}{'worst':>8}{'target':>8}{'met by':>8}")
    for name, target in TARGETS_MS.items():
        times = [trial[name] for trial in trials]
        met = sum(time < target for time in times)
        typer.echo(f"{name:<14}{statistics.median(times):>8.0f}{max(times):>8.0f}{target:>8}{met:>8}")


if __name__ == "__main__":
    typer.run(main)
