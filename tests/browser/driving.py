"""Ways to work the desk, and to see what it has stored."""

from playwright.sync_api import expect


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


def saved(page, desk):
    expect(page.locator(".mei-saved")).to_have_text("Saved")
    return desk.sheet()


def stored(page, desk):
    return [(m.start, m.end, m.entity) for m in saved(page, desk).mentions() if m.status == "checked"]


def checked(page, desk):
    return [(desk.story.text[start:end], entity) for start, end, entity in stored(page, desk)]
