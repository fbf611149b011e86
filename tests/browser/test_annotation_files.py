"""Other tools' formats, in and out of the app."""

from playwright.sync_api import expect

from meicore.formats.incoming import read_clusters

TEXT = b"Ada ran to the quay.\nShe fell."
STANDOFF = b"T1\tAda 0 3\tAda\nT2\tAda 21 24\tShe\n"


def test_brats_two_files_open_as_one_story_and_download_again(server, page):
    page.goto(server.url)
    files = {"quay.txt": TEXT, "quay.ann": STANDOFF}
    uploads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").first.set_input_files(uploads)
    expect(page.locator(".mei-legend .mei-member")).to_have_count(1)
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="brat: a ZIP").click()
    [story] = read_clusters(started.value.path().read_bytes(), started.value.suggested_filename)
    assert started.value.suggested_filename.endswith(".zip")
    assert [mention.text for mention in story.mentions] == ["Ada", "She"]
