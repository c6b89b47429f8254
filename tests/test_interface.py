"""What holds for the Python interface as a whole."""

import ast
import inspect
import re
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest
from click.testing import CliRunner

import gpustroke
from gpustroke.cli import main
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.writer import create_store, write_record
from tests.drawing import bars, save
from tests.released.test_documented_names import PATHS

PACKAGES = [
    "gpustroke",
    *(f"gpustroke.collection{name}" for name in ("", ".tools", ".hands", ".marks", ".initials", ".letters")),
]
EXPORTED = [(package, name) for package in PACKAGES for name in import_module(package).__all__]


def test_each_public_function_describes_its_parameters_and_result():
    faults = []
    for module, name in {*EXPORTED, *PATHS}:
        if not inspect.isfunction(function := attrgetter(name)(import_module(module))):
            continue
        signature, text = inspect.signature(function), inspect.getdoc(function) or ""
        heads = re.findall(r"^(\w[\w, ]*)(?: :.*)?$", text.partition("Parameters\n---")[2], re.MULTILINE)
        missing = signature.parameters.keys() - {"self", *re.findall(r"\w+", " ".join(heads))}
        if signature.return_annotation is not None and not re.search(r"(Returns|Yields)\n---", text):
            missing.add("its result")
        missing |= {"named options" for each in signature.parameters.values() if each.kind == each.VAR_KEYWORD}
        faults += [f"{module}.{name} lacks {what}" for what in missing]
    assert not faults


def test_no_error_outside_the_command_line_names_a_flag():
    root = Path(gpustroke.__file__).parent
    for path in set(root.rglob("*.py")) - set(root.glob("cli/*")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Raise) and "viewer" not in path.parts:
                assert not re.search(r"[ '(]--[a-z{]| -[a-z][ .]", ast.unparse(node)), path


def test_an_error_names_the_argument_in_python_and_the_flag_in_the_shell(tmp_path):
    image = save(tmp_path / "a.png", bars(1))
    with pytest.raises(gpustroke.GpustrokeError, match="`band` must be at least 1"):
        gpustroke.analyze_collection(image, tmp_path / "store", band=0)
    result = CliRunner().invoke(main, ["analyze", str(image), "-o", str(tmp_path / "store"), "--band", "0"])
    assert "--band must be at least 1" in result.output


def test_the_shell_names_the_flag_in_a_stored_cause_too(tmp_path):
    record = PageRecord("p", "p", 0, 1, "", status="failed", error="choose one with `band`")
    write_record(create_store(tmp_path / "store"), record)
    assert "choose one with --band" in CliRunner().invoke(main, ["status", str(tmp_path / "store"), "--failed"]).output


def test_the_version_is_the_commands():
    assert gpustroke.__version__ in CliRunner().invoke(main, ["--version"]).output


def test_pillow_keeps_its_size_guard_and_larger_images_are_read_all_the_same(tmp_path):
    script = (
        "import sys; from PIL import Image; Image.MAX_IMAGE_PIXELS = 400_000\n"
        "from gpustroke.io.read.reading import header_pixels, read_source\n"
        "for path in sys.argv[1:]:\n"
        "    Image.new('L', (1000, 900)).save(path)\n"
        "    print(read_source(path).grey.size, header_pixels(path, 0), Image.MAX_IMAGE_PIXELS)"
    )
    paths = [tmp_path / name for name in ("a.png", "a.tif")]
    assert subprocess.check_output([sys.executable, "-c", script, *paths], text=True) == "900000 900000 400000\n" * 2
