"""Runs each page's commands and Python examples in order, as its reader would.

The files that they name are samples. `example.org` is a site on loopback, and `localhost:5000` a
real server. The tools that change what starts at login are stood in for.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import pytest

from genresift.install import service
from tests.docs.manual import PAGES, ROOT, examples
from tests.docs.samples import write_samples
from tests.extension.real_server import running_server
from tests.genresift.running import run
from tests.index.fetch.site import Site, stay_on_loopback
from tests.index.fetch.site import page as web_page

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell"),
]

# These install or check the project itself, as CI does around this test.
RUN_BY_CI = {".ci/run", ".ci/test", "npm", "pip", "pipx", "pytest", "python", "uv", "uvx"}
SMALLER = {
    ("benchmark",): ["--pages=20", "--queries=5", "--scale=100", "--kills=3"],
    ("evaluate", "folds"): ["--folds=2", "--jobs=1"],
    ("evaluate", "genres"): ["--format=blog", "--draws=1", "--jobs=1"],
    ("evaluate", "learners"): ["--runs=2", "--jobs=1"],
    ("evaluate", "urls"): ["--jobs=1"],
}


class Shell:
    def __init__(self, site, stack):
        self._site = site
        self._stack = stack

    def run(self, script):
        for line in _lines(script):
            program, *arguments = shlex.split(line, comments=True)
            if program not in RUN_BY_CI:
                getattr(self, program)([os.path.expanduser(word) for word in arguments])  # noqa: PTH111

    def genresift(self, arguments):
        arguments = [re.sub(r"^CORPUS\.\.\.$", "pages.jsonl", word) for word in arguments]
        if arguments[0] == "serve":
            return self._serve(arguments)
        if arguments[0] == "add":
            site = r"^(https?://)?example\.(org|com)"
            arguments = [re.sub(site, self._site.url, word) for word in arguments]
        output = os.devnull
        if ">" in arguments:
            *arguments, _, output = arguments
        for command, options in SMALLER.items():
            if tuple(arguments[: len(command)]) == command:
                arguments += options
        result = run(*arguments)
        assert result.exit_code == 0, f"{shlex.join(arguments)}\n{result.output}"
        return Path(output).write_bytes(result.stdout_bytes)

    def curl(self, arguments):
        assert any("localhost:5000" in word for word in arguments)
        arguments = [word.replace(":5000", f":{self._server.port}") for word in arguments]
        subprocess.run(["curl", "-sS", "--fail", "--noproxy", "*", *arguments], check=True)

    def make(self, arguments):
        subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)

    @cached_property
    def _server(self):
        return self._stack.enter_context(running_server(Path("served")))

    def _serve(self, arguments):
        command = [sys.executable, "-m", "genresift", *arguments, "--port=0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            greeting = process.stdout.readline()
            process.terminate()
        assert greeting.startswith(b"Serving")


def _lines(script):
    """Split a script into commands, which may go on past a backslash or inside quotes."""
    command = ""
    for line in script.replace("\\\n", "").splitlines(keepends=True):
        command += line
        try:
            words = shlex.split(command, comments=True)
        except ValueError:
            continue
        if words:
            yield command
        command = ""
    assert not command


@pytest.fixture
def shell(tmp_path, monkeypatch):
    stay_on_loopback(monkeypatch)["localhost"] = ["127.0.0.1"]
    home, tools = tmp_path / "home", tmp_path / "tools"
    for folder in (home, tools):
        folder.mkdir()
    for name in ("systemctl", "launchctl"):
        (tools / name).write_text('#!/bin/sh\n[ "$1" != print ]\n')
        (tools / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(home))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(service, "wait_until_serving", lambda _: None)  # The stand-ins start none.
    monkeypatch.chdir(home)
    with Site() as site, ExitStack() as stack:
        site.routes["/docs/"] = web_page("Docs")
        write_samples(home, site.url)
        yield Shell(site, stack)


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_the_examples_run(page, shell):
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh" or code.startswith("genresift "):
            shell.run(code)
