"""The whole analysis on the device, and that each body is fit for one."""

import pytest
from gpustroke.run.parity import differences, sample_page

from gpustroke import analyze
from tests import emulator
from tests.conftest import require

BOXES = [[10, 10, 120, 90]]


@pytest.fixture(scope="module")
def emulated_run():
    """The sample page on the CPU and in emulation, and the emulator's meter."""
    emulator.require_compiler(require)
    image = sample_page()
    with pytest.MonkeyPatch.context() as monkeypatch:
        meter = emulator.install(monkeypatch)
        page = analyze(image, device="cuda", boxes=BOXES)
    return analyze(image, device="cpu", boxes=BOXES), page, meter


def test_a_page_is_the_same_in_emulation_with_its_items_shuffled(emulated_run):
    on_cpu, emulated, _ = emulated_run
    assert len(on_cpu.endings) > 50 and len(on_cpu.knots) > 20
    assert differences(on_cpu, emulated) == []
