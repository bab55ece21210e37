"""Copies of the browser extension, to load or for the stores, and how each browser loads one."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from genrebase.errors import UserError, os_errors_as

XPI = "genresift.xpi"
"""The file for Firefox, inside the unpacked folder."""

# Lists what was written, so that an update can tell its own files from the user's.
_RECEIPT = ".genresift-files.json"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def write_unpacked(folder: Path, port: int | None = None) -> None:
    """Write or update the extension. If files would be lost, change nothing and say so."""
    files = _shipped_files()
    if port:
        # By the time, the extension tells whether this or an address in its options is the newer.
        server = {"address": f"http://localhost:{port}", "written": datetime.now(UTC).isoformat()}
        files["server.json"] = json.dumps(server).encode()
    files[XPI] = _zipped_for("firefox", files)
    with os_errors_as(f"Cannot write to {folder}"):
        untouched = _untouched_files(folder)
        for name, content in files.items():
            path = folder / name
            if path.exists() and path not in untouched and path.read_bytes() != content:
                raise UserError(f"{path} has changes that would be lost; choose another folder.")
        for path in untouched - {folder / name for name in files}:
            path.unlink()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        receipt = {name: _digest(content) for name, content in files.items()}
        (folder / _RECEIPT).write_text(json.dumps(receipt, indent=2), encoding="utf-8")


def write_zips(folder: Path) -> list[Path]:
    """Write a zip for each store."""
    files = _shipped_files()
    version = json.loads(files["manifest.json"])["version"]
    paths = []
    with os_errors_as(f"Cannot write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        for browser in ("chromium", "firefox"):
            path = folder / f"genresift-{version}-{browser}.zip"
            if path.exists() and not _is_our_zip(path):
                raise UserError(f"{path} is some other file; move it or choose another folder.")
            path.write_bytes(_zipped_for(browser, files))
            paths.append(path)
    return paths


def _shipped_files() -> dict[str, bytes]:
    package = Path(__file__).parent.parent
    # A wheel has it in the package, and a checkout beside it.
    source = package / "extension"
    if not source.is_dir():
        source = package.parent / "extension"
    return {
        path.relative_to(source).as_posix(): path.read_bytes()
        for path in sorted(source.rglob("*"))
        if path.is_file() and path.name not in _LITTER
    }


def _untouched_files(folder: Path) -> set[Path]:
    """Return the files that an earlier run wrote and that nobody has changed since."""
    try:
        receipt = dict(json.loads((folder / _RECEIPT).read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        if folder.exists() and any(path.name not in _LITTER for path in folder.iterdir()):
            raise UserError(
                f"{folder} already holds other files; "
                f"give a new folder, such as {folder / 'genresift-extension'}."
            ) from None
        return set()
    return {
        path
        for path in folder.rglob("*")
        if (digest := receipt.get(path.relative_to(folder).as_posix()))
        and digest == _digest(path.read_bytes())
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _zipped_for(browser: str, files: dict[str, bytes]) -> bytes:
    """Zip the files, with a manifest that holds only what this browser understands."""
    manifest = json.loads(files["manifest.json"])
    background = manifest["background"]
    del background["preferred_environment"]
    if browser == "firefox":
        del background["service_worker"], manifest["minimum_chrome_version"]
    else:
        del background["scripts"], manifest["browser_specific_settings"]
    files = files | {"manifest.json": json.dumps(manifest, indent=2).encode()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            # ZipInfo has a fixed date, so the same source always gives the same zip.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _is_our_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read("manifest.json"))["name"] == "Genresift"
    except (zipfile.BadZipFile, KeyError, ValueError):
        return False


_CHROMIUM = "Open {page}, turn on Developer mode, click Load unpacked and choose {folder}"
_FIREFOX_LASTING = "In {page} set xpinstall.signatures.required to false, then open {xpi}"
_FIREFOX = (
    "Open {page}, click Load Temporary Add-on and choose {xpi_path}\n"
    "It lasts until Firefox closes. Firefox ESR and Developer Edition can keep it."
)


class Browser(NamedTuple):
    """`commands` are its names on Linux, Flatpak's included, and `app` is its name on macOS."""

    name: str
    step: str
    page: str
    commands: str
    app: str = ""
    windows_path: str = ""

    def instructions(self, folder: Path) -> str:
        xpi = folder / XPI
        return self.step.format(page=self.page, folder=folder, xpi=xpi.as_uri(), xpi_path=xpi)

    def places(self) -> Iterator[Path]:
        flatpaks = (Path("/var/lib/flatpak"), Path.home() / ".local/share/flatpak")
        for command in self.commands.split():
            yield from map(Path, filter(None, [shutil.which(command)]))
            yield from (folder / "exports" / "bin" / command for folder in flatpaks)
        if self.app:
            yield from (folder / "Applications" / self.app for folder in (Path("/"), Path.home()))
        for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
            if self.windows_path and variable in os.environ:
                yield Path(os.environ[variable], self.windows_path)


CHROME = Browser(
    "Chrome", _CHROMIUM, "chrome://extensions",
    "google-chrome google-chrome-stable com.google.Chrome",
    "Google Chrome.app", "Google/Chrome/Application/chrome.exe",
)  # fmt: skip
FIREFOX = Browser(
    "Firefox", _FIREFOX, "about:debugging#/runtime/this-firefox", "firefox org.mozilla.firefox",
    "Firefox.app/Contents/MacOS/firefox", "Mozilla Firefox/firefox.exe",
)  # fmt: skip
FIREFOX_ESR = Browser("Firefox ESR", _FIREFOX_LASTING, "about:config", "firefox-esr")
USUAL_BROWSERS = (CHROME._replace(name="Chrome, Edge, Brave and the like"), FIREFOX_ESR, FIREFOX)

_BROWSERS = (
    CHROME,
    Browser("Chromium", _CHROMIUM, "chrome://extensions",
            "chromium chromium-browser org.chromium.Chromium",
            "Chromium.app", "Chromium/Application/chrome.exe"),
    Browser("Edge", _CHROMIUM, "edge://extensions",
            "microsoft-edge microsoft-edge-stable com.microsoft.Edge",
            "Microsoft Edge.app", "Microsoft/Edge/Application/msedge.exe"),
    Browser("Brave", _CHROMIUM, "brave://extensions", "brave brave-browser com.brave.Browser",
            "Brave Browser.app", "BraveSoftware/Brave-Browser/Application/brave.exe"),
    Browser("Vivaldi", _CHROMIUM, "vivaldi://extensions",
            "vivaldi vivaldi-stable com.vivaldi.Vivaldi",
            "Vivaldi.app", "Vivaldi/Application/vivaldi.exe"),
    FIREFOX_ESR,
    Browser("Firefox Developer Edition", _FIREFOX_LASTING, "about:config",
            "firefox-devedition firefox-developer-edition",
            "Firefox Developer Edition.app", "Firefox Developer Edition/firefox.exe"),
    FIREFOX,
)  # fmt: skip


def found_browsers() -> list[Browser]:
    found = (
        FIREFOX_ESR if browser == FIREFOX and _is_esr(program) else browser
        for browser in _BROWSERS
        if (program := next(filter(Path.exists, browser.places()), None))
    )
    return list(dict.fromkeys(found))


def _is_esr(firefox: Path) -> bool:
    """On most systems, ESR goes by the plain name."""
    try:
        done = subprocess.run([firefox, "--version"], capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return b"esr" in done.stdout
