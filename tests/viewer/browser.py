"""Drives the viewer in headless Chromium, for the tests and the benchmark."""

import shutil
from contextlib import contextmanager

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
WINDOW = {"width": 1400, "height": 860}


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *_OFFLINE])
        yield browser
        browser.close()


def wait_for_pictures(tab):
    """Until the view has pictures, every one in the window is there, and no layer is still being painted."""
    tab.evaluate(
        """async () => {
            const isSeen = (image) => image.getBoundingClientRect().top < innerHeight;
            for (const end = Date.now() + 60000; Date.now() < end; await new Promise((on) => setTimeout(on, 30))) {
                const images = [...document.images].filter(isSeen);
                const isBusy = document.querySelector("[aria-busy=true], .leaflet-zoom-anim");
                if (!isBusy && images.length && images.every((image) => image.complete)) {
                    const broken = images.find((image) => !image.naturalWidth);
                    if (broken) throw new Error(`No picture at ${broken.src}`);
                    return new Promise((on) => requestAnimationFrame(() => setTimeout(on)));
                }
            }
            throw new Error("The pictures did not come.");
        }"""
    )


def on_screen(tab, record, x, y):
    """Where a place on the open page is, by the position of its preview."""
    box, step = tab.locator(".leaflet-image-layer").bounding_box(), record.preview_factor
    scale = box["width"] / (-(-record.width // step) * step)
    return box["x"] + (float(x) + 0.5) * scale, box["y"] + (float(y) + 0.5) * scale
