import os
import subprocess
import sys

HEAD = "from gpustroke.backend.jit import jit\n"


def test_a_change_in_a_called_file_is_compiled_and_then_kept(tmp_path):
    def outcome():
        code = "from caller import twice; print(twice(), len(twice.stats.cache_hits))"
        return subprocess.run([sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True).stdout

    (tmp_path / "caller.py").write_text(HEAD + "from called import value\n@jit\ndef twice(): return 2 * value()")
    (tmp_path / "called.py").write_text(HEAD + "@jit\ndef value(): return 1")
    assert outcome() == "2 0\n"
    (tmp_path / "called.py").write_text(HEAD + "@jit\ndef value(): return 10")
    assert [outcome(), outcome()] == ["20 0\n", "20 1\n"]


def test_without_a_folder_for_the_cache_it_still_compiles_and_says_how_to_keep_it(tmp_path):
    (tmp_path / "alone.py").write_text(HEAD + "__name__ = 'gpustroke.alone'\n@jit\ndef value(): return 7")
    (blocked := tmp_path / "__pycache__").touch()
    homeless = os.environ | {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked), "NUMBA_CACHE_DIR": str(blocked)}
    code = "import sys, alone; sys.modules['gpustroke.alone'] = alone; print(alone.value())"
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=homeless, capture_output=True, text=True)
    assert result.stdout == "7\n" and "NUMBA_CACHE_DIR" in result.stderr
