"""Drives the viewer in headless Chromium, for the tests and the benchmark."""

import io
import shutil
from contextlib import contextmanager

import numpy as np
from PIL import Image

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
WINDOW = {"width": 1400, "height": 860}
PATIENCE = 180_000  # ms: only a failing test waits this long
# Counts each answer until the script that awaited it has run on, so that a chain of requests leaves no gap.
_COUNT_REQUESTS = """
window.awaited = 0;
for (const [owner, name] of [[window, "fetch"], [Response.prototype, "json"], [Response.prototype, "arrayBuffer"]]) {
    const original = owner[name];
    owner[name] = function (...values) {
        awaited++;
        return original.apply(this, values).finally(() => setTimeout(() => awaited--));
    };
}"""


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *_OFFLINE])
        yield browser
        browser.close()


def new_context(browser, **options):
    context = browser.new_context(**{"viewport": WINDOW} | options)
    context.set_default_timeout(PATIENCE)
    context.add_init_script(_COUNT_REQUESTS)
    return context


def settle(tab):
    """Until no answer is awaited, which could draw a form anew while a test fills it in."""
    tab.wait_for_function("() => !awaited")


def wait_for_pictures(tab):
    """Until the view has pictures, every one in the window is there, and no layer is still being painted."""
    tab.evaluate(
        """async (patience) => {
            const isSeen = (image) => image.getBoundingClientRect().top < innerHeight;
            for (const end = Date.now() + patience; Date.now() < end; await new Promise((on) => setTimeout(on, 30))) {
                const images = [...document.images].filter(isSeen);
                const isBusy = awaited || document.querySelector("[aria-busy=true], .leaflet-zoom-anim");
                if (!isBusy && images.length && images.every((image) => image.complete)) {
                    const broken = images.find((image) => !image.naturalWidth);
                    if (broken) throw new Error(`No picture at ${broken.src}`);
                    return new Promise((on) => requestAnimationFrame(() => setTimeout(on)));
                }
            }
            throw new Error("The pictures did not come.");
        }""",
        PATIENCE,
    )


def on_screen(tab, record, x, y):
    """Where a place on the open page is, by the position of its preview."""
    box, step = tab.locator(".leaflet-image-layer").bounding_box(), record.preview_factor
    scale = box["width"] / (-(-record.width // step) * step)
    return box["x"] + (float(x) + 0.5) * scale, box["y"] + (float(y) + 0.5) * scale


def colour_at(tab, x, y):
    picture = tab.screenshot(clip={"x": x - 0.5, "y": y - 0.5, "width": 1, "height": 1})
    return np.array(Image.open(io.BytesIO(picture)).convert("RGB"), int)[0, 0]
