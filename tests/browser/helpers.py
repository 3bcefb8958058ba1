from playwright.sync_api import expect

DESKTOP = {"width": 1440, "height": 900}
THREE = {f"{name}.txt": f"about {name}" for name in "abc"}
EDITED = {path: f"{text} and {path}" for path, text in THREE.items()}


def first_change(run):
    return run["changes"][0]["url"]


def wait_until_ready(page):
    """A page that has just appeared takes no decision for a moment."""
    expect(page.locator("html.quiet, .htmx-request")).to_have_count(0)
    page.evaluate("Promise.allSettled(document.getAnimations().map((each) => each.finished))")


def press(page, key):
    wait_until_ready(page)
    page.keyboard.press(key)
