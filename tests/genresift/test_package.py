"""`import genresift` beside a user's own modules, and the command's help."""

import re
import subprocess
import sys

import pytest

from genresift.cli import main
from tests.genresift.running import run

SCRIPT = """
import genresift
record = {"url": "https://a.example/", "html": "<p>The tide comes in."}
print(genresift.Tagger.load().tag(genresift.Record(**record)).basis)
print(*(tagging.basis for tagging in genresift.classify([record])))
from genresift import Library
"""


@pytest.mark.parametrize("own", ["index.py", "index/__init__.py"])
def test_tagging_works_beside_modules_named_like_ours_and_library_names_the_cause(tmp_path, own):
    for path in (tmp_path / own, tmp_path / "server.py"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("raise SystemExit('The module of the user was run.')")
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert done.stdout.split() == ["page", "page"], done.stderr
    assert f"{tmp_path / own} hides" in done.stderr.splitlines()[-1]


def test_help_lists_each_command_once_with_the_everyday_ones_first():
    output = run("--help").output
    listed = re.findall(r"^  ([a-z]+)  ", output, re.MULTILINE)
    assert sorted(listed) == sorted(main.commands)
    assert output.index("  search ") < output.index("Measuring") < output.index("  benchmark ")
