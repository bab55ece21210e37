"""`genresift setup` in a scratch home without systemd, where it starts real servers."""

import re
import socket
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import httpx
import pytest

from genresift.install import autostart, service
from genresift.install.extension import found_browsers
from index.library import Library
from server.app import create_app
from tests.genresift.running import run
from tests.server.serving import serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="would change a real login")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    yield tmp_path
    autostart.stop_in_background()


@pytest.fixture
def taken_port(monkeypatch):
    """The only usual port is another program's."""
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        monkeypatch.setattr(service, "_PORTS", [stranger.getsockname()[1]])
        yield stranger.getsockname()[1]


def add_program(home, name, output=""):
    (home / "bin" / name).write_text(f"#!/bin/sh\necho '{output}'\n")
    (home / "bin" / name).chmod(0o755)


def health(port):
    return httpx.get(f"http://localhost:{port}/health", trust_env=False, timeout=60)


def test_setting_up_again_and_undoing(home, taken_port, data_folder):
    add_program(home, "brave-browser")
    output = run("setup").output
    port = int(re.search(r"http://localhost:(\d+)/", output)[1])
    assert port != taken_port
    assert health(port).json()["name"] == "genresift"
    assert "Serving 0 pages" in (data_folder / "server.log").read_text()
    entry, folder = home / ".config/autostart/genresift.desktop", home / "genresift-extension"
    assert f'"--port" "{port}"' in entry.read_text()
    assert re.search(f"brave://extensions, .* {re.escape(str(folder))}\n", output)

    assert "is taken" in run("setup", "--port", taken_port).output
    assert health(port).is_success

    output = run("setup", "--require-token").output
    assert f"localhost:{port}/" in output
    assert str(data_folder / "token") in output
    assert health(port).status_code == 401

    run("extension", folder)
    with zipfile.ZipFile(folder / "genresift.xpi") as xpi:
        for root in (folder, zipfile.Path(xpi)):
            assert f'"http://localhost:{port}"' in (root / "server.json").read_text()

    assert "no longer" in run("setup", "--undo").output
    assert not entry.exists()
    socket.create_server(("127.0.0.1", port)).close()


def test_it_moves_from_a_port_that_was_taken_and_keeps_the_token(
    home, taken_port, data_folder, monkeypatch
):
    add_program(home, "systemctl")
    monkeypatch.setattr(service, "wait_until_serving", lambda _: None)
    run("autostart", "--port", taken_port)
    data_folder.mkdir()
    (data_folder / "token").touch()
    assert f"The port was {taken_port}" in run("setup").output
    assert service.installed().port != taken_port
    assert "--require-token" in (home / ".config/systemd/user/genresift.service").read_text()


def test_it_keeps_the_library_and_the_token_and_names_each_change(home, data_folder, monkeypatch):
    add_program(home, "systemctl")
    monkeypatch.setattr(service, "wait_until_serving", lambda _: None)
    data_folder.mkdir()
    (data_folder / "token").touch()
    run("autostart", "--port", 0, "--require-token")
    run("setup")
    first = service.installed()

    monkeypatch.delenv("GENRESIFT_DATA")
    output = run("setup").output
    assert service.installed() == first
    assert f"stays in {data_folder}" in output
    assert " was " not in output

    monkeypatch.setenv("GENRESIFT_DATA", str(home / "other"))
    assert f"was in {data_folder}, and is now in {home / 'other'}." in run("setup").output
    assert service.installed().require_token

    (home / "other").mkdir()
    assert "token was required, and is now not required" in run("setup").output


def test_it_starts_no_second_server_beside_one_that_it_cannot_stop(home, tagger, data_folder):
    add_program(home, "systemctl")
    with Library(data_folder, tagger) as library, serving(create_app(library)) as listener:
        run("autostart", "--port", listener.port)
        assert "stop it" in run("setup").output
    assert service.installed().port == listener.port


def test_a_server_that_does_not_start_is_reported(home, taken_port, monkeypatch):
    add_program(home, "systemctl")
    monkeypatch.setattr(service, "_START_SECONDS", 0)
    result = run("setup")
    assert result.exit_code == 1
    assert "has not started" in result.output


def test_a_folder_of_the_users_is_left_alone_and_another_way_is_given(home, taken_port):
    add_program(home, "systemctl")
    (home / "genresift-extension" / "mine").mkdir(parents=True)
    assert "`genresift extension DIR`" in run("setup").output
    assert [path.name for path in (home / "genresift-extension").iterdir()] == ["mine"]


def test_a_bad_model_changes_nothing(home):
    (home / "bad.model").touch()
    assert "not a Genresift model" in run("setup", "--model", home / "bad.model").output
    assert not (home / ".config").exists()


@pytest.mark.parametrize("words", [["genresift", "serve", "--background"], ["another program"]])
def test_the_recorded_process_is_stopped_only_if_it_is_still_the_server(words):
    command = [sys.executable, "-cimport sys; print(flush=True); sys.stdin.read()", *words]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        autostart.record_pid(process.pid)
        autostart.stop_in_background()
    assert (process.returncode < 0) == ("genresift" in words)


@pytest.mark.parametrize(
    ("version", "name", "step"),
    [("140.3.0esr", "Firefox ESR", "signatures.required"), ("143.0", "Firefox", "Temporary")],
)
def test_firefox_is_told_apart_by_its_version(home, version, name, step):
    add_program(home, "firefox", f"Mozilla Firefox {version}")
    [firefox] = [each for each in found_browsers() if each.name == name]
    assert step in firefox.instructions(home)


@pytest.mark.parametrize("in_cache", [True, False])
def test_only_an_installation_in_a_cache_is_copied(home, monkeypatch, in_cache):
    prefix = home / "uv" / "archive" / "abc"
    venv.create(prefix, symlinks=True)
    [packages] = prefix.glob("lib/*/site-packages")
    module = packages / "installed.py"
    module.write_text("print('here')")
    for folder in [prefix, home / "uv"][: 1 + in_cache]:
        (folder / "CACHEDIR.TAG").touch()
    with monkeypatch.context() as running_there:
        running_there.setattr(sys, "prefix", str(prefix))
        running_there.syspath_prepend(packages)
        python = service.lasting_python()
    module.unlink()
    assert (python != sys.executable) == in_cache
    if in_cache:
        assert subprocess.check_output([python, "-m", "installed"]) == b"here\n"
        service.uninstall()
        assert not Path(python).parent.exists()
