import pytest

import gpustroke
from gpustroke.run import batch, dispatch, job

_ANALYZED = {}


@pytest.fixture
def analyze(tmp_path, monkeypatch):
    """Analyzes into the test's own store with no cluster, and measures each picture only once for all tests."""

    def work(plan, lease, summary, *_):
        lease.begin(plan.pending)
        for each in plan.jobs():
            try:
                record = job.analyze_page(each)
                if isinstance(record, job.Tiled):
                    tiles = [job.analyze_tile(each, record.record, tile) for tile in record.tiles]
                    record = job.join_page(each, record.record, *tiles)
            except job.PageFailure as error:
                record = dispatch._record_failure(each, str(error))
            summary.counts[record.status] += 1

    def page_work(scan, settings, device, guidance):
        work = make_work(scan, settings, device, guidance)
        if guidance.mask is not None or guidance.zones is not None:
            return work
        return _ANALYZED.setdefault((scan.grey.tobytes(), scan.dpi, scan.colour is None, repr(settings)), work)

    make_work = job.PageWork
    monkeypatch.setattr(job, "PageWork", page_work)
    monkeypatch.setattr(batch, "_work", work)
    return lambda inputs, store=tmp_path / "store", **options: gpustroke.analyze_collection(
        inputs, store, device="cpu", **options
    )
