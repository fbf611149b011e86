"""Two annotators' files, from import to an adjudicated gold, and the care of the text and the database around it."""

from dataclasses import replace

from playwright.sync_api import expect

from meicore.formats import json
from meicore.paths import DATABASE_FILE
from meicore.samples import samples
from meicore.store.backup import back_up
from meicore.store.database import restore
from meicore.story import Entity, Span, Story
from meicore.work import Origin, Work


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
    expect(page.get_by_role("button", name="Me (3) is right")).to_be_enabled()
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
    page.get_by_role("option", name="Me · their desk").click()
    expect(page.get_by_text("Nothing is reviewed for the whole cast of Me")).to_be_visible()
    page.get_by_text("every pair of the 3 annotators").click()
    expect(page.get_by_test_id("stDataFrame")).to_have_count(1)
    expect(page.get_by_role("button", name="Fullscreen")).to_have_count(1)
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)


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
