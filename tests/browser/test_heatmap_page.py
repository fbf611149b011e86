import pandas as pd
from playwright.sync_api import expect

from meicore.charts.heatmap import heatmap
from meicore.charts.page import html_page


def test_the_page_shows_scores_and_literal_names_and_contacts_nothing(browser, tmp_path):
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
    with browser.new_context(offline=True) as context:
        page = context.new_page()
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
