import shutil
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from meicore.charts.heatmap import heatmap
from meicore.charts.page import html_page
from meicore.errors import MeiError
from meicore.evaluation.scores import score
from meicore.evaluation.sweep import sweep
from meicore.samples import samples

GOLD = samples()[0]
BY_FREQUENCY = ["Pip", "Mr. Quill", "Nora Quill", "the lighthouse"]


@pytest.fixture(scope="module")
def reading(tagger):
    return tagger.model.read(GOLD.story)


def test_a_sweep_scores_each_entity_alone_and_in_every_top_k_that_holds_it(tagger, reading):
    frame = sweep(tagger.model, reading, GOLD)
    sizes = frame.groupby("name", sort=False)["targets"].apply(list)
    assert list(sizes.items()) == list(zip(BY_FREQUENCY, [[1, 2, 3, 4], [1, 2, 3, 4], [1, 3, 4], [1, 4]], strict=True))

    entities = {entity.name: entity for entity in GOLD.entities}
    for cell in frame.itertuples():
        names = [cell.name] if cell.targets == 1 else BY_FREQUENCY[: cell.targets]
        counts = score(GOLD, tagger.model.link(reading, [entities[name] for name in names]))[cell.entity]
        assert (cell.f1, cell.support) == (counts.f1, counts.support)


def test_a_sweep_shows_the_model_a_gold_mention_only_when_pinned(tagger, reading):
    last = GOLD.mentions[-1]
    misnamed = replace(GOLD, entities=(replace(GOLD.entities[0], name="Xyzzy", pins=(last.span,)),))
    assert sweep(tagger.model, reading, misnamed)["recall"].tolist() == [0]
    assert sweep(tagger.model, reading, misnamed, pinned=True)["recall"].item() > 0


def test_a_sweep_needs_something_reviewed(tagger, reading):
    with pytest.raises(MeiError, match="Review a passage"):
        sweep(tagger.model, reading, replace(GOLD, reviewed=()))


def test_the_page_shows_scores_and_literal_names_and_contacts_nothing(tmp_path):
    name = '<a href="#">Ada</a> $3$ &amp;'
    frame = pd.DataFrame(
        [
            ("a", name, 1, 1, 1, 0.5, 0.667, 8),
            ("a", name, 1, 2, 1, 1, 1, 8),
            ("b", name, 2, 1, 0, 0, 0, 3),
            ("b", name, 2, 2, 0.5, 0.5, 0.5, 3),
        ],
        columns=["entity", "name", "rank", "targets", "precision", "recall", "f1", "support"],
    )
    path = tmp_path / "heatmap.html"
    path.write_text(html_page("Scores", [("<i>Quay</i>", heatmap(frame))]), encoding="utf-8")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page(offline=True)
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(path.as_uri())

        expect(page.locator("h2")).to_have_text("<i>Quay</i>")
        expect(page.locator(".ytick text")).to_have_text([f"{name} (8)", f"{name} (3)"])
        assert sorted(page.locator(".heatmap-label text").all_text_contents()) == ["0.00", "0.50", "0.67", "1.00"]
        page.locator(".heatmap-label text", has_text="0.67").hover(force=True)
        expect(page.locator(".hovertext")).to_have_text(f"{name}, aloneF1 0.67Precision 1.00Recall 0.50Support 8")
        expect(page.locator(".modebar-btn")).to_have_count(1)
        assert [url for url in requested if url.startswith("http")] == []
