"""What a user does in the viewer, for the browser tests."""

from tests.viewer.browser import on_screen, settle, wait_for_pictures


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()
    settle(tab)


def save(tab, label):
    settle(tab)
    tab.fill("[name=label]", label)
    press(tab, "Save label")
    wait_for_message(tab, f"“{label}”")


def wait_for_message(tab, text):
    """It hides itself after some seconds, which a busy machine may let pass."""
    tab.locator("#toast", has_text=text).wait_for(state="attached")
    settle(tab)


def label_pages(tab, pages, label, question="tool"):
    tab.get_by_label(f"Select {pages[0]}").check()
    tab.get_by_label(f"Select {pages[-1]}").click(modifiers=["Shift"])
    tab.select_option("[name=question]", question)
    save(tab, label)
    tab.locator(".chip.given", has_text=label).first.wait_for()


def open_page(tab, page):
    tab.click("nav >> text=Collection")
    tab.locator(".collection").get_by_title(page, exact=True).click()
    tab.locator(".leaflet-image-layer").wait_for()
    wait_for_pictures(tab)


def click_at(tab, store, page, x, y):
    tab.mouse.click(*on_screen(tab, store.record(page), x, y))
    settle(tab)


def drag_region(tab, store, page, box):
    press(tab, "Select a region")
    tab.mouse.move(*on_screen(tab, store.record(page), *box[:2]))
    tab.mouse.down()
    tab.mouse.move(*on_screen(tab, store.record(page), *box[2:]))
    tab.mouse.up()
    tab.locator(".details h2", has_text="Region").wait_for()
    settle(tab)


def go(tab, place):
    """To another address of the same viewer, and until its view is drawn."""
    tab.evaluate("(place) => new Promise((on) => (addEventListener('hashchange', on), (location.hash = place)))", place)
    wait_for_view(tab)


def wait_for_view(tab, name=""):
    tab.locator(f".view{name and '.'}{name}[aria-busy=false]").wait_for()
    settle(tab)


def filter_by(tab, text, cards):
    tab.fill("[name=find]", text)
    tab.wait_for_function("(cards) => document.querySelectorAll('.card').length === cards", arg=cards)
    settle(tab)
