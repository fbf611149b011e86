"""The desk in a browser, over suggestions that the tests put there themselves."""

import re

import pytest
from driving import checked, choose, press, saved, stored
from playwright.sync_api import expect

from meicore.store import Guess, Slot
from meicore.story import Entity, Role, Span, Voice


def test_selections_snap_to_words_and_count_code_points(open_desk, page, select_text):
    desk = open_desk("🦊 Ada ran.\r\n\r\nThen O’Neil’s dog barked, and the old\r\nwoman woke.")
    for characters, key in [("Ada", "1"), ("Neil’s ", "2"), ("e old\r\nwo", "2")]:
        select_text(page, characters)
        press(page, key)
    assert [desk.story.text[start:end] for start, end, _ in stored(page, desk)] == ["Ada", "O’Neil", "the old\r\nwoman"]
    assert stored(page, desk)[0] == (2, 5, "Ada")


def test_nested_mentions_are_each_visible_and_editable_after_a_reload(open_desk, page, select_text):
    desk = open_desk("Her aunt ran.")
    select_text(page, "Her aunt")
    press(page, "2")
    select_text(page, "He")
    press(page, "1")
    assert stored(page, desk) == [(0, 8, "Bea"), (0, 3, "Ada")]
    page.reload()
    page.locator('mark[data-span="0:3"]').click()
    page.get_by_role("button", name="Someone else").click()
    outer = page.locator('mark[data-span="0:8"]')
    outer.click(position={"x": outer.bounding_box()["width"] - 20, "y": 10})
    press(page, "1")
    assert stored(page, desk) == [(0, 8, "Ada"), (0, 3, None)]


def test_shift_click_moves_several_mentions_in_one_step(open_desk, page):
    desk = open_desk("Mr. Vale bowed. Mrs. Vale left. She ran.", r"Mrs?\. Vale|She", ["Mr. Vale", "Mrs. Vale"])
    marks = page.locator(".mei-text mark")
    marks.nth(1).click()
    marks.nth(2).click(modifiers=["Shift"])
    press(page, "2")
    assert stored(page, desk) == [(16, 25, "Mrs. Vale"), (32, 35, "Mrs. Vale")]
    expect(page.locator(".mei-status")).to_have_text("These 2 are Mrs. Vale · checked")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".mei-status")).to_have_text("Undid the decision on 2 mentions.")
    assert stored(page, desk) == []


def test_a_mention_is_resized_and_the_narrator_chosen_and_undone(open_desk, page, select_text):
    desk = open_desk("I saw the old woman go.", "the old woman")
    select_text(page, "the old")
    press(page, "1")
    assert stored(page, desk) == [(6, 13, "Ada")]
    expect(page.locator(".mei-text mark")).to_have_count(1)

    choose(page, "Narrator", "Bea")
    expect(page.locator(".mei-legend .mei-member").last).to_contain_text("narrator")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".mei-legend")).not_to_contain_text("narrator")
    assert not any(entity.narrator for entity in desk.sheet().cast)


def test_a_choice_that_the_browser_sends_again_after_its_undo_is_not_applied_again(open_desk, page):
    """A slow browser does this with each poll, until it has caught up with the server."""
    page.add_init_script("""{
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (message) {
            const go = () => send.call(this, message);
            if (new TextDecoder().decode(message).includes("Bea")) window.repeatChoice ??= go;
            go();
        };
    }""")
    desk = open_desk("I saw Ada go.", "Ada")
    choose(page, "Narrator", "Bea")
    expect(page.locator(".mei-legend")).to_contain_text("narrator")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("combobox", name="Narrator")).to_have_value("Nobody in the cast")
    page.evaluate("repeatChoice()")
    page.locator(".mei-text mark").click()
    press(page, "0")
    assert checked(page, desk) == [("Ada", None)]
    assert not any(entity.narrator for entity in desk.sheet().cast)


def test_markup_in_a_story_title_or_name_shows_literally(open_desk, page):
    text = "Ada owed $3, Bea $4. *Sigh* <b> <img src=x onerror=alert(1)>"
    name = "![x](/x.png) $a$ <i>*b*</i> :smile: -> www.example.invalid http://example.invalid"
    open_desk(text, "Ada", ["Ada", name], title=name)
    expect(page.locator(".mei-text")).to_have_text(text)
    expect(page.locator(".mei-legend .mei-name").last).to_have_text(name)
    expect(page.locator(".mei-titled b")).to_have_text(name)
    for place in (page.locator(".st-key-chips button").last, page.get_by_role("alert").filter(has_text="matches")):
        assert name in place.inner_text().replace("\u2060", "")
        expect(place.locator("a, img, .katex")).to_have_count(0)


def test_a_novel_shows_one_page_and_reopens_there(open_desk, page, server):
    desk = open_desk(("Ada ran. She hid. " * 25 + "\n\n") * 2000, "Ada")
    pages = desk.sheet().pages
    expect(page.get_by_role("button", name="Suggest names")).to_be_visible()
    page.get_by_label("Page", exact=True).select_option(index=len(pages) - 1)
    expect(page.locator(".mei-text mark").first).to_have_attribute("data-span", re.compile(f"^{pages[-1].span.start}:"))
    expect(page.locator(".mei-text mark")).to_have_count(len(pages[-1].mentions))
    press(page, "ArrowRight", "2")
    page.get_by_role("button", name="Mark page as reviewed").click()
    assert len(stored(page, desk)) == len(pages[-1].mentions)

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.locator(".mei-text mark").first).to_have_attribute("data-entity", "Bea")
    other_tab.get_by_role("button", name="Save as gold").click()
    other_tab.get_by_role("button", name="Save the reviewed pages").click()
    other_tab.get_by_role("button", name="See the heatmap").click()
    expect(other_tab.get_by_role("button", name="Score the model")).to_be_visible()
    assert desk.gold(desk.golds()[0].id).reviewed == (pages[-1].span,)


def test_fifty_corrections_in_a_novel_touch_only_the_page_in_view(open_desk, page):
    desk = open_desk(("Ada ran. She hid. " * 25 + "\n\n") * 2000, "Ada")
    before = desk.sheet().pages
    for _ in range(50):
        press(page, "ArrowRight", "2")

    assert [entity for _, _, entity in stored(page, desk)] == ["Bea"] * 50
    expect(page.locator(".mei-text mark")).to_have_count(len(before[0].mentions))
    # Pages that are not even rebuilt cannot make an edit slower.
    assert all(now is then for now, then in zip(desk.sheet().pages[1:], before[1:], strict=True))


def test_keys_type_ahead_resize_accept_a_paragraph_and_move_in_bulk(open_desk, page, select_text):
    opening = "Chapter 1\n\nThe old cook sat. She ate.\n\n“I lost my hat,” said she. Tom and Ned saw the mill."
    filler = " So." * 120
    text = f"{opening}{filler}\n\nChapter 2\n\nThen she left the mill.{filler}"
    speech = Voice(Span(text.index("“"), text.index("”") + 1), Role.SPEAKER, None)
    desk = open_desk(text, r"old cook|[Ss]he\b|\bI\b|Tom|Ned", ["Ada", "Bea", "Zoë Vale"], voices=(speech,))

    press(page, "ArrowRight", "Shift+ArrowUp", "Shift+ArrowRight", "Shift+ArrowLeft", "Space", "z", "o", "e", "Enter")
    press(page, "a", "i", "2")
    assert checked(page, desk) == [("The old cook", "Zoë Vale"), ("She", "Ada"), ("I", "Bea"), ("my", "Bea")]
    assert [(voice.span, voice.entity) for voice in desk.sheet().decided_voices] == [(speech.span, "Bea")]

    page.locator(".mei-text mark", has_text=re.compile("^she$")).click()
    press(page, "w", "w", "3")
    assert checked(page, desk)[4:] == [("she", "Zoë Vale")] * 2

    select_text(page, " and ")
    press(page, "Shift+ArrowUp", "Shift+ArrowRight")
    page.get_by_role("button", name="More", exact=True).click()
    page.locator(".mei-menu").get_by_role("button", name="All in the selection").click()
    page.locator(".mei-menu").get_by_role("button", name="Someone else").click()
    select_text(page, "the mill")
    press(page, "w", "w", "e", "Enter")
    assert [pair for pair in checked(page, desk)[4:] if pair[0] != "she"] == [
        ("Tom", None),
        ("Ned", None),
        *[("the mill", "the mill")] * 2,
    ]

    press(page, "?")
    page.locator(".mei-help").get_by_role("button", name="Begin a long range here").click()
    page.get_by_label("Chapter", exact=True).select_option(label="Chapter 2")
    expect(page.locator(".mei-text")).to_contain_text("Then she left")
    press(page, "ArrowRight", "t", "1")
    narration = saved(page, desk).decided_voices[-1]
    assert (narration.role, narration.span) == ("narrator", (text.index("the mill"), text.index(" left")))
    page.get_by_role("button", name="Clear this narrator").click()
    assert len(saved(page, desk).decided_voices) == 1


def test_find_goes_through_the_story_and_a_link_opens_at_its_passage(open_desk, page):
    filler = "So it went.\n\n" * 60
    open_desk(f"Chapter 1\n\nAda’s\nboat sank.\n\n{filler}Chapter 2\n\n{filler}🦊 ADA'S BOAT rose.\n\n{filler}", "Ada")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "/")
    page.keyboard.type("ada's boat")
    press(page, "Enter", "Enter")
    expect(page.locator(".mei-find output")).to_have_text("2 of 2")
    press(page, "Escape", "l")
    link = page.evaluate("navigator.clipboard.readText()")
    press(page, "[")
    expect(page.locator(".mei-text")).to_contain_text("sank")
    page.goto(link)
    expect(page.locator(".mei-status")).to_have_text("Who is “ADA'S BOAT”?")
    assert page.locator(".mei-scroll").evaluate("scroll => scroll.scrollTop") > 1000


def test_a_link_from_another_page_opens_its_passage_in_a_desk_that_was_left_elsewhere(open_desk, page):
    filler = "So it went.\n\n" * 60
    desk = open_desk(f"Chapter 1\n\nAda ran.\n\n{filler}Chapter 2\n\nThe boat rose.\n\n{filler}", "Ada")
    start, address = desk.story.text.index("The boat"), page.url
    for _ in range(2):
        page.get_by_role("link", name="Library").click()
        expect(page.get_by_role("button", name="Add story")).to_be_visible()
        follow = "(link) => (history.pushState({}, '', link), dispatchEvent(new PopStateEvent('popstate')))"
        page.evaluate(follow, f"{address}&at={start}-{start + 8}")
        expect(page.locator(".mei-status")).to_have_text("Who is “The boat”?")
        press(page, "1")
        assert checked(page, desk) == [("The boat", "Ada")]
        press(page, "z", "[")
        expect(page.locator(".mei-text")).to_contain_text("Ada ran")
    expect(page).to_have_url(address)
    page.go_back()
    expect(page.get_by_role("button", name="Add story")).to_be_visible()


def test_the_cast_is_renamed_recoloured_split_merged_imported_and_exported(open_desk, page):
    def edit(name, section=None):
        page.get_by_role("button", name=f"Edit {name}").click()
        if section:
            page.get_by_text(section).click()
        return page.locator(".mei-editor")

    desk = open_desk("Ada met Cat. Cat ran.", "Ada|Cat")
    editor = edit("Ada")
    editor.get_by_label("Name", exact=True).fill("Miss Vale")
    editor.get_by_label("Other names").fill("Ada\nCat")
    editor.get_by_label("Colour 20").check()
    editor.get_by_role("button", name="Save").click()
    edit("Miss Vale", "Split in two").get_by_role("checkbox", name="Cat").check()
    editor.get_by_role("button", name="Split").click()
    assert checked(page, desk) == [("Cat", "Cat")] * 2
    assert desk.sheet().members[0] == (Entity("Miss Vale", "Ada", ("Ada",)), 1, 19)

    edit("Cat", "Merge with another").get_by_role("combobox").select_option("Bea")
    editor.get_by_role("button", name="Merge").click()
    assert checked(page, desk) == [("Cat", "Bea")] * 2
    edit("Miss Vale").get_by_role("button", name="Remove").click()
    expect(page.locator(".mei-legend .mei-name")).to_have_text(["Bea"])

    page.get_by_role("button", name="Cast list").click()
    page.locator("input[type=file]").set_input_files({"name": "c.txt", "mimeType": "text/plain", "buffer": b"Dot\nbea"})
    expect(page.locator(".mei-legend .mei-name")).to_have_text(["Dot", "Bea"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this cast").click()
    assert "Bea,Cat,no,,2" in download.value.path().read_text(encoding="utf-8")


def test_a_click_on_the_cast_outlasts_a_change_of_its_counts(open_desk, page):
    desk = open_desk("Ada met Cat. Cat ran.", "Ada|Cat")
    press(page, "ArrowRight")
    page.get_by_role("button", name="Edit Ada").hover()
    page.mouse.down()
    press(page, "2")
    assert checked(page, desk) == [("Ada", "Bea")]
    page.mouse.up()
    expect(page.locator(".mei-editor")).to_be_visible()
    expect(page.locator(".mei-legend .mei-count")).to_have_text(["2", "1"])


def test_re_tagging_moves_no_word_keeps_the_selection_and_an_accept_takes_what_was_seen(open_desk, page):
    desk = open_desk("Her aunt ran, and she hid; so it went, Ada’s way, for her. " * 40, "Her|she")
    corners = """() => {
        const { passage } = window.meiDesk;
        return passage.words.map((word) => passage.rangeOf(word).getBoundingClientRect()).flatMap(({ x, y }) => [x, y]);
    }"""
    press(page, "ArrowRight", "ArrowRight")
    before, sheet = page.evaluate(corners), desk.sheet()
    found = [Span(*match.span()) for match in re.finditer(r"Her aunt|she|Ada|\bher", desk.story.text)]
    desk.relink(sheet, {Slot(sheet.run_id, span): Guess("Bea", 0.5) for span in found})

    # The key comes in the very frame that shows the change, too soon to be an answer to it.
    page.evaluate("""() => {
        const text = document.querySelector(".mei-text");
        const accept = () => text.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
        new MutationObserver((_, observer) => (observer.disconnect(), accept())).observe(text, { childList: true });
        dispatchEvent(new Event("focus"));
    }""")
    expect(page.locator(".mei-retagged")).to_have_text("↻ 159 re-tagged")
    assert checked(page, desk) == [("she", "Ada")]
    assert page.evaluate(corners) == pytest.approx(before, abs=1)
    expect(page.locator(".mei-text .mei-changed")).to_have_count(159)


def test_the_question_in_hand_outlasts_a_new_ranking_and_leads_to_the_next(open_desk, page):
    desk = open_desk("Ada saw him. She hid.", "Ada|She")
    # In one script, so that no answer from the server comes between.
    page.evaluate("""() => {
        const { data, setState, viewpoint } = meiDesk;
        const doubt = (start, end) => ({ start, end, entity: null, gain: 1, before: "", words: "", after: "" });
        const rank = (...queue) => meiDesk.update({ ...data, queue }, setState);
        viewpoint.view.queue = true;
        rank(doubt(8, 11), doubt(13, 16));
        meiDesk.perform("nextInQueue");
        rank(doubt(13, 16));
        meiDesk.perform("accept");
    }""")
    assert checked(page, desk) == [("him", None)]
    expect(page.locator(".mei-selected")).to_have_text("She")


def test_the_box_for_names_is_emptied_and_keeps_the_focus(open_desk, page):
    open_desk("Ada met Tom and Cat.")
    page.get_by_label("Add a name").click()
    for count, name in enumerate(["Tom", "Cat"], 3):
        page.keyboard.type(name)
        page.keyboard.press("Enter")
        expect(page.get_by_label("Add a name")).to_have_value("")
        expect(page.locator(".mei-legend .mei-member")).to_have_count(count)
