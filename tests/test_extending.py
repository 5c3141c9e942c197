"""Follows each recipe of docs/extending.md in a copy of the source."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, cli, cli_json, write_cast

# For each recipe: its table, the line to add, and the line that it goes in front of.
LISTINGS = [
    ("audit/rules/table.py", "bells.Bells,", "modes.ModesLeftOn,"),
    ("store/formats/table.py", "lines.FORMAT,", "raw.FORMAT,"),
    ("projection/engines/table.py", '"narrow": "narrow",', '"pyte":'),
    ("lab/hosts/table.py", '"fixed": "fixed.Fixed",', "WINDOW: "),
]


@pytest.mark.slow
def test_each_recipe_is_one_file_and_one_line(monkeypatch):
    copy = Path("copy/ptyscope").absolute()
    for folder in ROOT.iterdir():
        if (folder / "__init__.py").exists():
            shutil.copytree(folder, copy / folder.name)
    (copy / "__init__.py").touch()
    recipes = re.findall(
        r"Write `(\S+\.py)`.*?```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S
    )
    for (file, code), (table, line, before) in zip(recipes, LISTINGS, strict=True):
        (copy / file).write_text(code)
        text = (copy / table).read_text().replace(before, f"{line} {before}", 1)
        (copy / table).write_text(re.sub(r"(from \. import \(?)", rf"\1{Path(file).stem}, ", text))
    monkeypatch.setenv("PYTHONPATH", os.fspath(copy.parent))

    assert (
        "warning bells at seq 1, byte 2: BEL"
        in cli("audit", write_cast("a.cast", [1, "o", "hi\a\a\a"])).stdout
    )

    Path("a.txt").write_text("LINES\none\ntwo\n")
    assert cli("show", "a.txt").stdout.split() == ["one", "two"]
    assert "|lines|" in cli("import", "--help").stdout

    assert cli_json("show", "a.cast", "--engine", "narrow")["columns"] == 39

    done = cli("lab", "--provider", "sample", "--host", "fixed", "--quiet-ms", "250")
    assert done.stdout.startswith("PASS")
    assert "skipped, since the host lacks the move: card-maximized" in done.stderr
