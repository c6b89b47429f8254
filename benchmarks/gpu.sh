#!/usr/bin/env bash
# Everything that needs a real GPU: parity, compute-sanitizer and timings.
# Usage: benchmarks/gpu.sh [FOLDER OF JPEG PAGES]. Kernels are timed on the first page.
cd "$(dirname "$0")/.." || exit
pages=${1:-../shared/data/pages}
every_kernel="shape8 or shape9 or launches or nearest or agrees_with_the_cpu or total_variation"
failed=0
step() { echo "== $*"; "$@" || failed=1; }

python -c "from gpustroke.backend.devices import choose_device; print(choose_device('cuda'))" || exit
step python -m gpustroke doctor
step python -m pytest -q -k "cuda and not emulated"
# The libraries' own findings are left out: an API error while cuCIM is imported, and race warnings in CuPy's scan.
for tool in memcheck racecheck initcheck synccheck; do
    step compute-sanitizer --tool $tool --error-exitcode 1 --print-limit 3 --show-backtrace no \
        --report-api-errors no --kernel-name-exclude kns=cupy_nonzero \
        python -m pytest -q tests/kernels tests/initials/test_descriptions.py -k "cuda and ($every_kernel)"
done
step python -m benchmarks.gpu_kernels "$(find "$pages" -name '*.jpg' | LC_ALL=C sort | head -n 1)"
step python -m benchmarks.gpu_pages "$pages"
exit $failed
