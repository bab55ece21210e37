"""Copies of the browser extension: a folder and an .xpi to load, or zips for the stores."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from genrebase.errors import UserError

XPI = "genresift.xpi"
"""The file for Firefox, inside the unpacked folder."""

_ADDRESS = "background/address.js"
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
    if port and _ADDRESS in files:
        files[_ADDRESS] = re.sub(rb"localhost:\d+", b"localhost:%d" % port, files[_ADDRESS])
    files[XPI] = _zipped_for("firefox", files)
    with _explaining_failure(folder):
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
    with _explaining_failure(folder):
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
    return _zipped(files | {"manifest.json": json.dumps(manifest, indent=2).encode()})


def _zipped(files: Mapping[str, bytes]) -> bytes:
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


@contextmanager
def _explaining_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from error
