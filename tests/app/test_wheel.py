import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files(folder):
    return {p.relative_to(folder) for p in folder.rglob("*.*") if "__pycache__" not in p.parts}


def test_the_wheel_holds_the_pages_and_the_course_but_no_answer(unpacked):
    assert files(unpacked / "reports") == files(CHECKOUT / "reports")
    assert files(unpacked / "checker" / "exercises") == files(CHECKOUT / "exercises")
    assert not {"solutions", "examples", "tests"} & {path.name for path in unpacked.rglob("*")}


def test_the_wheel_works_without_the_checkout(unpacked, tmp_path):
    script = """
import stepcheck
from checker.app.cli import main
assert "<math" in stepcheck.check("$a + a = 2a$", prove=False)._repr_html_()
main(["init", "."])
"""
    # -S leaves out the editable install, which leads to the checkout.
    path = os.pathsep.join([str(unpacked), sysconfig.get_path("purelib")])
    subprocess.run(
        [sys.executable, "-S", "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True
    )
    assert (tmp_path / "exercises" / "05_iis_step" / "bound.svg").is_file()
