import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT, need


@pytest.mark.slow
def test_the_wheel_holds_every_source_file_and_runs_the_demo_outside_the_checkout(tmp_path):
    need("uv")
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "tests")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=litter)
    packages = [folder for folder in source.iterdir() if (folder / "__init__.py").exists()]
    files = {path for folder in packages for path in folder.rglob("*") if path.is_file()}
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    shipped = set(zipfile.ZipFile(wheel).namelist())
    assert {f"ptyscope/{path.relative_to(source)}" for path in files} <= shipped
    assert {name.split("/")[0].split("-")[0] for name in shipped} == {"ptyscope"}
    shutil.rmtree(source)

    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, "env"], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--python", "env", wheel], check=True)
    demo = subprocess.run(["env/bin/ptyscope", "demo"], capture_output=True, text=True)
    assert demo.returncode == 0, demo.stderr
    for expected in (
        "PASS demo-clean",
        "FAIL demo-faulty",
        "rows-duplicated",
        "FAIL demo-hunt",
        "Try next",
    ):
        assert expected in demo.stdout
