"""A browser's tab that notes all that should not happen in it."""

from contextlib import contextmanager

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
CONCEPT_NAME = "<script>alert(1)</script>"
FILE_NAMES = ["=SUM(1).png", 'it\'s "a" <img src=x onerror=alert(1)> {0} $x^$ %22.png']


@contextmanager
def tab(browser, viewport=LAPTOP, origin="file://"):
    """At the end it has had no message on its console, no dialog, and no request elsewhere."""
    with browser.new_context(viewport=viewport, has_touch=viewport is PHONE) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.troubles = []

        def note(request):
            if not request.url.startswith((origin, "data:", "blob:")):
                page.troubles.append(request.url)

        page.on("console", lambda message: page.troubles.append(message.text))
        page.on("pageerror", lambda error: page.troubles.append(error.message))
        page.on("dialog", lambda dialog: (page.troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", note)
        yield page
        assert page.troubles == []


def check_layout(page):
    """Nothing sticks out, each picture has loaded and has words, and no text is code."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(
        """async () => {
            await Promise.all([...document.images].map((image) => image.decode()));
            return [...document.images].every((image) => image.alt.length > 3);
        }"""
    )
    assert page.locator("main script, [onerror], [role=img]:not([aria-label])").count() == 0


def with_awkward_names(folder, side):
    """Renames two images of the subfolder `side`, and gives their paths."""
    for file, name in zip(sorted((folder / side).iterdir()), FILE_NAMES, strict=False):
        file.rename(folder / side / name)
    (folder / '<script>"cut".png').write_bytes(b"")
    return [f"{side}/{name}" for name in FILE_NAMES]
