"""Two annotators' files, from import to an adjudicated gold, and the care of the text and the database around it."""

import re
from contextlib import closing
from dataclasses import replace

from driving import button, press, screenshot
from playwright.sync_api import expect

from meicore.formats import json
from meicore.paths import DATABASE_FILE
from meicore.samples import samples
from meicore.store.backup import back_up
from meicore.store.database import restore
from meicore.story import Entity, Span, Story
from meicore.work import Origin, Work
from meicore.workspace import Workspace


def files_that_disagree():
    """Both are signed with the default name. One renames an entity; the other gets one wrong and misses one."""
    gold = samples()[-1]
    first, second, *rest = gold.entities
    wrong, missed = [m for m in gold.mentions if m.entity == first.id and m.text.lower() in ("she", "he", "her")][3:5]
    mentions = tuple(replace(m, entity=second.id) if m == wrong else m for m in gold.mentions if m != missed)
    renamed = replace(gold, entities=(first, replace(second, name="<b>$x$</b>"), *rest))
    works = Work(renamed, Origin("Me", "one")), Work(replace(gold, mentions=mentions), Origin("Me", "other"))
    files = [{"name": f"{n}.json", "mimeType": "", "buffer": json.dumps(w).encode()} for n, w in enumerate(works)]
    return files, wrong, missed, second, rest[0]


def test_imported_files_are_compared_and_settled_by_key_across_a_reload(server, workspace, page):
    files, wrong, missed, second, third = files_that_disagree()
    page.goto(server.url)
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_text("The work is on the desk of Me (3)")).to_be_visible()
    page.get_by_role("button", name="Compare").last.click()

    expect(page.get_by_role("heading", name="Disagreement 1 of 2")).to_be_visible()
    expect(page.locator(".mei-excerpt mark")).to_have_text(wrong.text)
    expect(page.locator(".mei-claim").last).to_contain_text("is <b>$x$</b>")
    expect(page.get_by_test_id("stMetricValue").first).to_contain_text("99.")
    expect(page.get_by_role("button", name="Agree with Me (3)")).to_be_enabled()
    page.keyboard.press("2")
    expect(page.get_by_text("1 of 2 settled")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Disagreement 2 of 2")).to_be_visible()
    page.get_by_role("combobox", name="Another entity").click()
    page.get_by_role("option", name=third.name).click()
    page.get_by_role("button", name="Save gold").click()
    expect(page.get_by_text("Saved as “Adjudicated 1”")).to_be_visible()

    desk = workspace.desk(workspace.stories()[0])
    settled = [(m.span, m.entity) for m in desk.gold(desk.golds()[0].id).mentions if m.status == "adjudicated"]
    assert settled == [(wrong.span, second.id), (missed.span, third.id)]

    desk.add_entities([Entity("Edith")])
    page.reload()
    expect(page.get_by_text("every pair of the 3 annotators")).to_be_attached()
    page.get_by_role("combobox", name="With").click()
    page.get_by_role("option", name="Me · desk").click()
    expect(page.get_by_text("Nothing is reviewed for the whole cast of Me")).to_be_visible()
    page.get_by_text("every pair of the 3 annotators").click()
    expect(page.get_by_test_id("stDataFrame")).to_have_count(1)
    expect(page.get_by_role("button", name="Fullscreen")).to_have_count(1)
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)


def test_the_choices_fit_a_laptop_and_zero_settles_a_mention_that_only_one_has(serve, page, tmp_path):
    gold = samples()[-1]
    first, second, *_ = gold.entities
    pronouns = [m for m in gold.mentions if m.entity == first.id and m.text.lower() in ("she", "he")]
    wrong, missed = pronouns[2::4], pronouns[3::6]
    theirs = tuple(replace(m, entity=second.id) if m in wrong else m for m in gold.mentions if m not in missed)
    with closing(Workspace(tmp_path)) as workspace:
        for name, mentions in [("Bob", theirs), ("Ann", gold.mentions)]:
            work = Work(replace(gold, mentions=mentions, model="meira-h"), Origin(name, name))
            list(workspace.importer().add(json.dumps(work).encode(), f"{name}.json"))
            workspace.switch_annotator(name)
    page.set_viewport_size({"width": 1366, "height": 768})
    with serve(tmp_path) as server:
        page.goto(f"{server.url}/compare")
        expect(page.get_by_text("Both began from a model’s suggestions")).to_be_visible()
        for part in (button(page, "Nobody in the cast"), page.locator(".mei-excerpt mark")):
            expect(part).to_be_in_viewport(ratio=1)
        screenshot(page, "compare.png")
        press(page, "1")
        expect(page.locator(".mei-claim").last).to_have_text("Nobody in the cast")
        expect(page.get_by_text(re.compile(r"^1 of \d+ settled"))).to_be_visible()
        press(page, "0")
        expect(page.get_by_text(re.compile(r"^2 of \d+ settled"))).to_be_visible()
        page.get_by_text(re.compile(r"All \d+ disagreements")).click()
        button(page, "Agree with Ann on the").click()
        expect(button(page, "Save gold")).to_be_visible()


def test_an_open_desk_follows_a_restore_and_a_change_of_annotator(serve, page, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    with closing(Workspace(home)) as workspace:
        desk = workspace.desk(workspace.add_story(Story("Ada ran.")))
        desk.add_entities([Entity("Ada")])
        back_up(home / DATABASE_FILE, tmp_path / "backup")
        desk.assign([Span(0, 3)], "Ada")
    with serve(home) as server:
        page.goto(f"{server.url}/annotate")
        expect(page.get_by_text("Numbers count mentions")).to_be_visible()  # no job is left to redraw the page
        restore(home / DATABASE_FILE, tmp_path / "backup")
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator(".mei-legend .mei-count")).to_have_text("–")

        expect(page.get_by_text("Numbers count mentions")).to_be_visible()
        with closing(Workspace(home)) as workspace:
            workspace.switch_annotator("Bob")
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.get_by_text("Working as Bob")).to_be_visible()
        expect(page.locator(".mei-legend")).to_have_text("Nobody yet.")


def test_a_typo_is_fixed_and_downloaded_and_a_restore_reaches_the_running_app(server, workspace, page, tmp_path):
    record = workspace.add_story(Story("Teh end came. Ada ran."))
    workspace.desk(record).add_entities([Entity("Ada")])
    workspace.desk(record).assign([Span(14, 17)], "Ada")
    back_up(server.home / DATABASE_FILE, tmp_path / "backup")
    page.goto(f"{server.url}/compare?story={record.id}")
    expect(page.get_by_text("There is nothing to compare yet")).to_be_visible()
    page.get_by_role("link", name="Annotate").click()
    page.get_by_role("button", name="Fix a typo").click()
    for label, words in [("The text says", "Teh"), ("It should say", "At last the")]:
        page.get_by_label(label).fill(words)
        page.keyboard.press("Enter")
    expect(page.locator(".mei-excerpt ins")).to_have_text("At last the")
    page.get_by_role("button", name="Fix it").click()
    page.get_by_role("button", name="Back to the story").click()
    expect(page.locator(".mei-text")).to_contain_text("At last the end came.")

    page.get_by_role("button", name="Download").first.click()
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON: all your work").click()
    work = json.loads_work(download.value.path().read_bytes())
    assert (work.origin.annotator, [m.span for m in work.annotation.mentions]) == ("Me", [(22, 25)])

    restore(server.home / DATABASE_FILE, tmp_path / "backup")
    page.reload()
    expect(page.locator(".mei-text")).to_contain_text("Teh end came.")
