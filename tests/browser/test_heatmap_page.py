"""The Evaluate page and the files that it saves. The server is offline, and has no encoder."""

import csv
import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from meicore import Entity, Span, Story
from meicore.charts.heatmap import heatmap
from meicore.charts.page import html_page
from meicore.llm.settings import Settings, save_settings
from meicore.samples import samples
from tests.llm.scripted import GoldModel, ScriptedServer

LOADING_MS = 180_000
SHORT, LONG = samples()


def cells(page):
    return page.locator(".bartext")


def point_at(page, label, *, click=False):
    """Plotly lays a sheet over its chart, and takes a click for the point that it last saw hovered."""
    label.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    if click:
        label.click(force=True)


def choose(page, label):
    page.locator(".st-key-controls").get_by_text(label, exact=True).click()


def choose_other_model(page, name):
    page.locator(".st-key-model-field-Model button").click()
    page.get_by_text("Other", exact=True).click()
    page.get_by_role("combobox", name="Other model").click()
    page.get_by_role("option", name=name).click()
    expect(page.locator(".st-key-model-field-Model .mei-field span")).to_contain_text(name)
    page.locator(".st-key-model-field-Model button").click()


def saved(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).first.click()
    return Path(download.value.path()).read_bytes()


def test_a_new_user_gets_from_the_library_to_a_heatmap_its_files_and_an_error_on_the_desk(server, page):
    page.goto(server.url)
    page.locator("[class*=st-key-card-]", has_text=LONG.story.title).get_by_role("button", name="Heatmap").click()
    expect(cells(page)).to_have_count(8 + 8 * 9 // 2 - 1, timeout=LOADING_MS)
    expect(page.get_by_text("This gold is model-labelled")).to_be_visible()

    rows = list(csv.DictReader(saved(page, "CSV").decode("utf-8-sig").splitlines()))
    assert [f"{100 * float(row['f1']):.0f}" for row in rows] == cells(page).all_text_contents()
    svg = saved(page, "SVG").decode()
    assert (svg.count('class="point"'), "<image" in svg, "model-labelled" in svg) == (len(rows), False, True)
    assert saved(page, "PNG").startswith(b"\x89PNG")

    worst = min(rows, key=lambda row: float(row["f1"]))
    point_at(page, cells(page).nth(rows.index(worst)), click=True)
    heading = page.get_by_text(f"{worst['tp']} of {worst['support']} mentions found")
    expect(heading).to_be_visible()
    card = page.locator("[class*=st-key-error-]").first
    expect(card.get_by_role("link")).to_contain_text(worst["name"])
    words = card.locator("mark").text_content()
    card.click()
    expect(page.get_by_text(f"Who is “{words}”?")).to_be_visible()

    page.get_by_role("link", name="Evaluate").click()
    expect(heading).to_be_visible()


def test_every_view_draws_and_a_story_among_many_opens_its_heatmap(server, workspace, page):
    page.goto(f"{server.url}/evaluate?story={workspace.open_sample(SHORT).id}")
    expect(cells(page)).to_have_count(13, timeout=LOADING_MS)
    choose(page, "Recall")
    expect(page.get_by_role("heading", name=re.compile("^MEIRa-H.*: Recall"))).to_be_visible()
    choose(page, "Plain linker")
    expect(page.get_by_role("heading", name=re.compile("^Plain MEIRa-H.*: Recall"))).to_be_visible()

    choose(page, "Two models")
    expect(cells(page)).to_have_count(3 * 13)
    labels = [float(text.replace("−", "-")) for text in cells(page).all_text_contents()]
    assert labels[26:] == pytest.approx([a - b for a, b in zip(labels[:13], labels[13:26], strict=True)], abs=1)

    choose(page, "Scores and errors")
    expect(page.get_by_role("row", name=re.compile("End to end, head word"))).to_be_visible()
    choose_other_model(page, "Names")
    expect(page.get_by_role("row", name="Pronouns")).to_have_text(re.compile(r"Pronouns0% of \d+0% of \d+"))
    point_at(page, cells(page).nth(1), click=True)
    expect(page.get_by_role("heading", name="Pip taken for nobody")).to_be_visible()
    page.get_by_role("button", name="Score with gold mentions too").click()
    page.get_by_role("button", name="Score the model").click()
    expect(page.get_by_role("row", name=re.compile("(End to end|Gold mentions), "))).to_have_count(4)

    choose(page, "All stories")
    expect(page.locator(".ytick text")).to_contain_text(["All stories", SHORT.story.title])
    point_at(page, cells(page).last, click=True)
    expect(page.get_by_role("heading", name=re.compile("^Names.*: Recall as the cast grows"))).to_be_visible()


def test_names_stay_text_and_an_error_in_old_gold_opens_at_its_new_place(server, workspace, page):
    name, text = "![x](//a.test/x) <b>$1$", "Ada ran off. The miller’s girl hid from Ada."
    record = workspace.add_story(Story(text, "<i>Quay</i>"))
    desk = workspace.desk(record)
    desk.add_entities([Entity(name)])
    desk.assign([Span(13, 30)], name)
    desk.review(None, desk.sheet())
    desk.save_gold("First")
    workspace.revise(record, Story(f"Then {text}"))

    page.goto(f"{server.url}/evaluate?story={record.id}")
    choose_other_model(page, "Names")
    expect(page.locator(".ytick text")).to_have_text([f"{name} (1)"], timeout=LOADING_MS)
    expect(page.get_by_text("saved on an earlier revision")).to_be_visible()
    point_at(page, cells(page).first, click=True)
    expect(page.get_by_role("heading", name=f"{name}, alone")).to_be_visible()
    page.get_by_role("link", name="Missed ![x]").click()
    expect(page.get_by_text("“The miller’s girl”")).to_be_visible()


def test_an_llm_is_sent_nothing_until_the_cost_of_the_whole_heatmap_is_agreed(server, workspace, page):
    with ScriptedServer(GoldModel(SHORT)) as llm:
        settings = Settings(model="scripted", base_url=llm.url, strategy="single")
        save_settings(server.home, settings)
        page.goto(f"{server.url}/evaluate?story={workspace.open_sample(SHORT).id}")
        choose_other_model(page, settings.name)
        expect(page.get_by_text(re.compile(r"about [\d,]+ tokens in"))).to_be_visible(timeout=LOADING_MS)
        assert llm.requests == []
        page.get_by_role("button", name="Run the LLM").click()
        expect(cells(page)).to_have_text(["100"] * 13, timeout=LOADING_MS)
        assert len(llm.requests) >= 7


def test_the_stand_alone_page_shows_scores_and_literal_names_saves_vectors_and_contacts_nothing(browser, tmp_path):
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
        expect(cells(page)).to_have_text(["67", "100", "0", "50"])
        point_at(page, cells(page).first)
        expect(page.locator(".hovertext")).to_have_text(f"{name}, aloneF1 66.7Precision 100.0Recall 50.0Support 8")
        assert saved(page, "Save as SVG").count(b'class="point"') == 4
        assert [url for url in requested if url.startswith("http")] == []
