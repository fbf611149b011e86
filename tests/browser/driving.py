"""Ways to work the app, and to see what it has stored."""

import os
from pathlib import Path

from playwright.sync_api import expect


def button(within, name):
    return within.get_by_role("button", name=name)


def screenshot(page, name):
    """With MEI_SCREENSHOTS set to a folder, save a picture for the docs there."""
    if folder := os.environ.get("MEI_SCREENSHOTS"):
        page.mouse.move(0, 0)
        page.wait_for_timeout(1500)
        page.screenshot(path=Path(folder) / name)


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
