"""What the app says when something is wrong, and what it refuses."""

import http.client
from contextlib import closing

from playwright.sync_api import expect

from meicore.story import Story


def error(page, words):
    return page.get_by_role("alert").filter(has_text=words)


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def test_bad_input_and_a_missing_encoder_each_get_a_message_that_says_what_to_do(server, page):
    page.goto(server.url)
    page.get_by_role("button", name="Add story").click()
    expect(error(page, "The story is empty. Paste some text")).to_be_visible()
    upload(page, "picture.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 8)
    expect(error(page, "picture.txt")).to_contain_text("Save it as UTF-8 text")

    upload(page, "Quay.txt", "“Zoë,” he said.".encode("cp1252"))
    expect(page.locator(".mei-text")).to_have_text("“Zoë,” he said.")
    expect(error(page, "download")).to_contain_text("MEI_ENCODER")
    page.get_by_role("button", name="Find mentions").click()
    expect(error(page, "The cast is empty. Name at least one")).to_be_visible()


def test_a_data_folder_that_cannot_be_written_gets_a_message(serve, page, tmp_path):
    (tmp_path / "file").touch()
    with serve(tmp_path / "file" / "home") as server:
        page.goto(server.url)
        expect(error(page, "MEI_HOME")).to_be_visible()


def test_deleting_a_story_asks_first(server, workspace, page):
    record = workspace.add_story(Story("Ada ran.", "Doomed"))
    page.goto(server.url)
    for answer, is_kept in [("Keep it", True), ("Delete story", False)]:
        page.locator(f".st-key-delete-{record.id} button:visible").click()
        page.get_by_role("button", name=answer).click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert (record in workspace.stories()) == is_kept


def test_settings_rename_the_annotator_and_name_the_folder_and_device(server, workspace, page):
    page.goto(f"{server.url}/settings")
    expect(page.get_by_text("The models run on")).to_be_visible()
    expect(page.get_by_text(str(server.home))).to_be_visible()
    page.get_by_label("Your name").fill("Noor")
    page.keyboard.press("Enter")
    expect(page.get_by_text("You are working as Noor")).to_be_visible()
    assert [annotator.name for annotator in workspace.annotators()] == ["Noor"]


def test_only_loopback_host_names_are_served_and_pages_may_fetch_nothing_from_outside(server):
    def get(host):
        with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
            connection.request("GET", "/", headers={"Host": host})
            return connection.getresponse()

    assert get("rebound.invalid").status == 400
    assert "default-src 'self'" in get("localhost").headers["Content-Security-Policy"]
