"""Login items: a systemd user unit, a desktop entry, a launchd agent or a Windows Run value.

Each kind has three methods. `install` runs a command now and at each login, and says where the item
is. `stop` ends the server until the next login, and waits for it. `remove` stops it, takes the item
away, and says whether there was one.
"""

import json
import os
import plistlib
import re
import shutil
import subprocess
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import platformdirs
import psutil

from genrebase.errors import UserError, os_errors_as

BACKGROUND = "--background"
"""The option of `serve` for where no service manager looks after the server."""

_STOP_SECONDS = 30  # Longer than launchd waits before it kills a job.


def login_item(platform: str) -> "SystemdUnit | DesktopEntry | LaunchdAgent | WindowsRunValue":
    """Return the kind of login item for a value of `sys.platform`."""
    if platform == "win32":
        return WindowsRunValue()
    if platform == "darwin":
        return LaunchdAgent()
    unit, entry = SystemdUnit(), DesktopEntry()
    # One shell may reach systemd and another not. The first choice stands, or two would start.
    if entry.path.exists() or unit.path.exists():
        return entry if entry.path.exists() else unit
    has_session = shutil.which("systemctl") and _run(
        "systemctl", "--user", "daemon-reload", check=False
    )
    return unit if has_session else entry


class SystemdUnit:
    _NAME = "genresift.service"

    def __init__(self) -> None:
        self.path = _config_home() / "systemd" / "user" / self._NAME

    def install(self, command: Sequence[str]) -> str:
        # systemd reads JSON's quoting. "%" starts a specifier; a leading ":" keeps "$" plain.
        words = " ".join(json.dumps(word, ensure_ascii=False) for word in command)
        unit = (
            "[Unit]\nDescription=Genresift\nStartLimitIntervalSec=120\nStartLimitBurst=5\n\n"
            f"[Service]\nExecStart=:{words.replace('%', '%%')}\n"
            "Restart=on-failure\nRestartSec=5\n\n"
            "[Install]\nWantedBy=default.target\n"
        )
        write_file(self.path, os.fsencode(unit))
        # Each start counts towards the limit, and `setup` may be run many times in a row.
        _run("systemctl", "--user", "reset-failed", self._NAME, check=False)
        _run("systemctl", "--user", "enable", self._NAME)
        _run("systemctl", "--user", "restart", self._NAME)
        return str(self.path)

    def stop(self) -> None:
        if self.path.exists():
            _run("systemctl", "--user", "daemon-reload")
            _run("systemctl", "--user", "stop", self._NAME)

    def remove(self) -> bool:
        if not self.path.exists():
            return False
        _run("systemctl", "--user", "disable", "--now", self._NAME)
        self.path.unlink()
        _run("systemctl", "--user", "daemon-reload")
        return True


class DesktopEntry:
    """What Linux and BSD desktops start at login, by freedesktop.org's autostart specification."""

    def __init__(self) -> None:
        self.path = _config_home() / "autostart" / "genresift.desktop"

    def install(self, command: Sequence[str]) -> str:
        command = [*command, BACKGROUND]
        # An argument is quoted as for a shell, and the whole line then escaped as a string.
        words = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"' for word in command)
        line = words.translate(str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "%": "%%"}))
        entry = f"[Desktop Entry]\nType=Application\nName=Genresift\nExec={line}\n"
        write_file(self.path, os.fsencode(entry))
        start_in_background(command)
        return str(self.path)

    def stop(self) -> None:
        stop_in_background()

    def remove(self) -> bool:
        self.stop()
        existed = self.path.exists()
        self.path.unlink(missing_ok=True)
        return existed


class LaunchdAgent:
    _LABEL = "local.genresift"

    def __init__(self) -> None:
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"

    def install(self, command: Sequence[str]) -> str:
        agent = {
            "Label": self._LABEL,
            "ProgramArguments": list(command),
            "RunAtLoad": True,
            "KeepAlive": {"Crashed": True},
            "StandardErrorPath": str(Path.home() / "Library" / "Logs" / "genresift.log"),
        }
        self.stop()
        write_file(self.path, plistlib.dumps(agent))
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.path))
        return str(self.path)

    def remove(self) -> bool:
        if not self.path.exists():
            return False
        self.stop()
        self.path.unlink()
        return True

    def stop(self) -> None:
        service = f"gui/{os.getuid()}/{self._LABEL}"
        # This fails, harmlessly, if the agent is not loaded.
        _run("launchctl", "bootout", service, check=False)
        # `bootout` returns while the server is still stopping, and until then `bootstrap` fails.
        deadline = time.monotonic() + _STOP_SECONDS
        while _run("launchctl", "print", service, check=False):
            if time.monotonic() > deadline:
                raise UserError("The running server has not stopped yet; try again.")
            time.sleep(0.1)


class WindowsRunValue:
    _VALUE = (r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run", "/v", "Genresift")
    _MAX_CHARS = 260

    def install(self, command: Sequence[str]) -> str:
        windowless = str(PureWindowsPath(command[0]).with_name("pythonw.exe"))
        command = [windowless, *command[1:], BACKGROUND]
        line = subprocess.list2cmdline(command)
        if len(line) > self._MAX_CHARS:
            raise UserError(
                f"Windows starts no command longer than {self._MAX_CHARS} characters at login; "
                "move the data folder or the model to a shorter path."
            )
        _run("reg", "add", *self._VALUE, "/t", "REG_SZ", "/d", line, "/f")
        start_in_background(command)
        return self._VALUE[0]

    def stop(self) -> None:
        stop_in_background()

    def remove(self) -> bool:
        self.stop()
        if not _run("reg", "query", *self._VALUE, check=False):
            return False
        return _run("reg", "delete", *self._VALUE, "/f")


def start_in_background(command: Sequence[str]) -> None:
    """Start a server that outlives this process and its terminal."""
    flags = 0
    if sys.platform == "win32":  # It has no sessions.
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    # Python would warn that the process is still running.
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        pid = subprocess.Popen(
            command,
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        ).pid
    record_pid(pid)


def record_pid(pid: int) -> None:
    """Note which process `stop_in_background` is to end. One started by a login notes itself."""
    write_file(settings_folder() / "server.pid", b"%d" % pid)


def stop_in_background() -> None:
    """Stop the recorded server, if it still runs, and wait for it."""
    with suppress(OSError, ValueError, psutil.Error):
        server = psutil.Process(int((settings_folder() / "server.pid").read_bytes()))
        # Since a restart, the id may be another program's.
        if not {"genresift", "serve", BACKGROUND} <= set(server.cmdline()):
            return
        server.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        # `wait` would never end in a container whose first process collects no orphans.
        while server.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                server.kill()
            time.sleep(0.05)


def settings_folder() -> Path:
    return platformdirs.user_config_path("genresift", appauthor=False)


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def write_file(path: Path, content: bytes) -> None:
    with os_errors_as(f"Cannot write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _run(*command: str, check: bool = True) -> bool:
    """Run one of the system's tools, and say whether it succeeded."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except FileNotFoundError as error:
        raise UserError(
            f"This system has no {command[0]}; add `genresift serve` to its startup programs."
        ) from error
    if check and done.returncode:
        raise UserError(f"`{' '.join(command[:3])}` failed: {done.stderr.strip()}")
    return not done.returncode
