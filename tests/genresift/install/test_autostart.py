"""The system's tools are stood in for by scripts that note their arguments, so that no test
changes what starts at anyone's login."""

import json
import os
import plistlib
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from genrebase.errors import UserError
from genresift.cli import main
from genresift.install.autostart import login_item

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in tools are shell scripts")

SYSTEMD_ANALYZE = shutil.which("systemd-analyze")
GIO = shutil.which("gio")
NO_SESSION = "#!/bin/sh\necho Failed to connect to bus >&2; exit 1\n"
ODD_FOLDER = '/srv/Zoë\'s "100%" $HOME\\n\nExecStartPost=/bin/false'


@pytest.fixture
def tools(tmp_path, monkeypatch):
    folder = tmp_path / "tools"
    folder.mkdir()
    for name in ("systemctl", "launchctl", "reg"):
        (folder / name).write_text('#!/bin/sh\nprintf "%s\\n" "$*" >> "$0.calls"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def started(monkeypatch):
    commands = []
    monkeypatch.setattr("genresift.install.autostart.start_in_background", commands.append)
    return commands


def calls(tools, name):
    return (tools / f"{name}.calls").read_text().splitlines()


def autostart(*options):
    return CliRunner().invoke(main, ["autostart", *options])


@pytest.mark.skipif(sys.platform != "linux", reason="reads a systemd unit")
def test_the_unit_runs_serve_with_the_options_given_until_undone(tools, tmp_path, data_folder):
    assert autostart("--port", "0", "--require-token").exit_code == 0
    assert "--user enable genresift.service" in calls(tools, "systemctl")
    unit = tmp_path / ".config/systemd/user/genresift.service"
    line = unit.read_text().partition("ExecStart=:")[2].splitlines()[0]
    command = json.loads("[" + line.replace('" "', '", "') + "]")

    with subprocess.Popen(command, env={}, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        greeting = process.stdout.readline()
        process.terminate()
    assert greeting.startswith(b"Serving 0 pages")
    assert (data_folder / "token").exists()

    assert "no longer" in autostart("--undo").output
    assert "--user disable --now genresift.service" in calls(tools, "systemctl")
    assert not unit.exists()
    assert "was not set" in autostart("--undo").output


@pytest.mark.skipif(not SYSTEMD_ANALYZE, reason="needs systemd-analyze")
def test_systemd_reads_an_odd_path_as_one_plain_argument(tools):
    unit = login_item("linux")
    unit.install([sys.executable, ODD_FOLDER])
    verify = [SYSTEMD_ANALYZE, "verify", "--man=no", unit.path]
    done = subprocess.run(
        verify, env={"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True, check=True
    )
    [line] = [line for line in done.stdout.splitlines() if "Command Line:" in line]
    assert line.endswith(r'''s \"100%\" \$HOME\\n\nExecStartPost=/bin/false"''')


def test_without_systemd_a_desktop_entry_is_used_and_the_first_choice_stands(tools, started):
    working = (tools / "systemctl").read_text()
    (tools / "systemctl").write_text(NO_SESSION)
    entry = login_item("linux")
    assert entry.install(["genresift"]).endswith(".config/autostart/genresift.desktop")
    assert started == [["genresift", "--background"]]
    (tools / "systemctl").write_text(working)
    assert login_item("linux").path == entry.path
    assert entry.remove()
    assert not entry.remove()

    assert login_item("linux").install(["genresift"]).endswith("genresift.service")
    (tools / "systemctl").write_text(NO_SESSION)
    with pytest.raises(UserError, match="Failed to connect"):
        login_item("linux").stop()


@pytest.mark.skipif(not GIO, reason="needs gio")
def test_a_desktop_reads_an_odd_path_as_one_plain_argument(tools, started):
    (tools / "systemctl").unlink()
    entry, odd = login_item("linux"), ODD_FOLDER + " `id` %u"
    entry.install(["/bin/sh", "-c", 'printf %s "$0"', odd])
    assert subprocess.check_output([GIO, "launch", entry.path], text=True) == odd


# As launchd does, it keeps a service for a while after `bootout`, and will not load it twice.
LAUNCHCTL = """#!/bin/sh
read -r state < "$0.state"
case "$1 $state" in
  "bootstrap absent") echo running > "$0.state" ;;
  "bootout running") echo stopping > "$0.state" ;;
  "print stopping") echo absent > "$0.state" ;;
  "print running" | "print stuck") ;;
  *) echo "5: Input/output error" >&2; exit 5 ;;
esac
"""


@pytest.fixture
def launchd_state(tools):
    (tools / "launchctl").write_text(LAUNCHCTL)
    (tools / "launchctl.state").write_text("absent\n")
    return tools / "launchctl.state"


def test_a_launchd_agent_is_loaded_replaced_and_removed(launchd_state):
    agent = login_item("darwin")
    agent.install(["python", "first"])
    agent.install(["python", ODD_FOLDER])
    assert launchd_state.read_text() == "running\n"
    assert plistlib.loads(agent.path.read_bytes())["ProgramArguments"] == ["python", ODD_FOLDER]
    assert agent.remove()
    assert launchd_state.read_text() == "absent\n"
    assert not agent.remove()


def test_a_launchd_agent_that_will_not_stop_is_left_as_it_was(launchd_state, monkeypatch):
    agent = login_item("darwin")
    agent.install(["python", "first"])
    launchd_state.write_text("stuck\n")
    monkeypatch.setattr("genresift.install.autostart._STOP_SECONDS", 0)
    with pytest.raises(UserError, match="not stopped"):
        agent.install(["python", "second"])
    assert plistlib.loads(agent.path.read_bytes())["ProgramArguments"] == ["python", "first"]


def test_a_windows_run_value_opens_no_console_and_can_be_removed(tools, started):
    value = login_item("win32")
    value.install([r"C:\My Tools\PYTHON.EXE", "--data", r"C:\My Data"])
    assert value.remove()
    added, _, deleted = calls(tools, "reg")
    assert added.endswith(r'/d "C:\My Tools\pythonw.exe" --data "C:\My Data" --background /f')
    assert started == [[r"C:\My Tools\pythonw.exe", "--data", r"C:\My Data", "--background"]]
    assert deleted.startswith(r"delete HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v")
    with pytest.raises(UserError, match="260"):
        value.install(["python.exe", "x" * 260])
