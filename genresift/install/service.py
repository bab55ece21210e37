"""The server that starts at login: its options, its port, and the Python that runs it."""

import json
import os
import shutil
import sys
import sysconfig
import time
import venv
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import platformdirs

from genrebase.errors import UserError
from genresift.install.autostart import login_item, settings_folder, write_file
from index.store.database import default_folder
from server.guards import token_path
from server.listener import Listener, ListenError

# Browsers refuse 5060 and 5061.
_PORTS = range(5000, 5060)
_START_SECONDS = 60.0


@dataclass(frozen=True)
class ServerOptions:
    """The options of `serve`."""

    data: str
    port: int
    host: str = "localhost"
    require_token: bool = False
    model: str | None = None

    def arguments(self) -> list[str]:
        words = ["serve", "--host", self.host, "--port", str(self.port), "--data", self.data]
        if self.require_token:
            words.append("--require-token")
        return [*words, "--model", self.model] if self.model else words

    def changes_from(self, earlier: "ServerOptions") -> list[str]:
        """Return a sentence for each option that differs."""
        before, now = earlier._described(), self._described()
        return [
            f"The {name} was {before[name]}, and is now {now[name]}."
            for name in now
            if before[name] != now[name]
        ]

    def _described(self) -> dict[str, object]:
        return {
            "library": f"in {self.data}",
            "port": self.port,
            "host": self.host,
            "token": "required" if self.require_token else "not required",
            "model": self.model or "the shipped one",
        }


def plan(port: int | None, require_token: bool, model: Path | None) -> ServerOptions:
    """Return the options for `setup`: those given, or else those installed, or else the defaults.

    The installed server is stopped, to free its port.
    """
    data, earlier = default_folder().absolute(), installed()
    if earlier:
        before = Path(earlier.data)
        data = data if os.environ.get("GENRESIFT_DATA") else before
        model = model or (Path(earlier.model) if earlier.model else None)
        # Deleting the token turns it off. A folder that is not mounted does not.
        is_deleted = before.exists() and not token_path(before).exists()
        require_token |= earlier.require_token and not is_deleted
    if model:
        from genretagger.tagger import Tagger

        Tagger.load(model)  # A server without a terminal could not say what is wrong with it.
    return ServerOptions(
        data=str(data),
        port=_claim_port(port, earlier.port if earlier else None),
        require_token=require_token or token_path(data).exists(),
        model=str(model.absolute()) if model else None,
    )


def installed() -> ServerOptions | None:
    """Return the options that were last installed."""
    try:
        return ServerOptions(**json.loads(_record().read_bytes()))
    except (OSError, TypeError, ValueError):
        return None


def install(service: ServerOptions) -> list[str]:
    """Start the server now and at each login, in place of an earlier one. Return what to tell."""
    item, earlier = login_item(sys.platform), installed()
    item.stop()
    # -P keeps folders named like our packages, in whatever folder it starts in, off the path.
    command = [lasting_python(), "-P", "-m", "genresift", *service.arguments()]
    notes = [f"Genresift starts now and at each login, from {item.install(command)}"]
    write_file(_record(), json.dumps(asdict(service), indent=2).encode())
    if command[0] != sys.executable:
        notes.append(f"This installation is temporary, so it runs from {_copy_folder()}")
    return notes + (service.changes_from(earlier) if earlier else [])


def uninstall() -> bool:
    """Stop the server, now and at login, and say whether it was set to start."""
    was_set = login_item(sys.platform).remove()
    _remove_copy()
    _record().unlink(missing_ok=True)
    return was_set


def _claim_port(asked: int | None, earlier: int | None) -> int:
    """Stop the earlier server, and return the port asked for, or else its port, or a free one."""
    if asked and asked != earlier:
        _require_free(asked)  # While the earlier server can still be left running.
    login_item(sys.platform).stop()
    if asked:
        return _require_free(asked)
    if earlier and _is_serving(earlier, seconds=2):
        raise UserError(
            f"A Genresift server that was started in another way holds port {earlier}: "
            "stop it, or choose another port with --port."
        )
    for port in filter(None, (earlier, *_PORTS)):
        with suppress(ListenError):
            return _require_free(port)
    return _require_free(0)


def wait_until_serving(service: ServerOptions) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not _is_serving(service.port, _START_SECONDS):
        if time.monotonic() > deadline:
            raise UserError(
                f"The server has not started; `genresift serve --port {service.port}` will say why."
            )
        time.sleep(0.1)


def _is_serving(port: int, seconds: float) -> bool:
    with closing(HTTPConnection("127.0.0.1", port, timeout=seconds)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().getheader("Server") == "genresift"
        except (OSError, HTTPException):
            return False


def _require_free(port: int) -> int:
    with Listener("localhost", port) as listener:
        return listener.port


def _record() -> Path:
    return settings_folder() / "service.json"


def lasting_python() -> str:
    """Return this Python or, if it is temporary, that of a new copy of its environment.

    `uvx` and `pipx run` install into a cache, which is pruned without warning.
    """
    _remove_copy()
    if not _is_in_cache(Path(sys.prefix)):
        return sys.executable
    folder = _copy_folder()
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    # `uvx --with` stacks several, and the first on the path wins.
    sources = [path for path in map(Path, reversed(sys.path)) if path.name == "site-packages"]
    try:
        venv.create(folder, symlinks=os.name == "posix")
        for source in filter(_is_in_cache, sources):
            shutil.copytree(source, paths["purelib"], copy_function=_link, dirs_exist_ok=True)
    except OSError as error:
        reason = error.strerror or "the disk may be full"
        raise UserError(f"Cannot copy Genresift to {folder}: {reason}.") from error
    return str(Path(paths["scripts"], "python.exe" if os.name == "nt" else "python"))


def _copy_folder() -> Path:
    """Return the place for a copy of the program. It is outside the data that users back up."""
    return platformdirs.user_data_path("genresift-program", appauthor=False)


def _remove_copy() -> None:
    if Path(sys.prefix) != _copy_folder():
        shutil.rmtree(_copy_folder(), ignore_errors=True)


def _is_in_cache(path: Path) -> bool:
    """Caches hold the file of https://bford.info/cachedir/, but so does each environment of uv."""
    return any(
        (folder / "CACHEDIR.TAG").exists() and not (folder / "pyvenv.cfg").exists()
        for folder in path.parents
    )


def _link(source: str, target: str) -> None:
    """Copy a file, as a hard link where the disk allows: that takes no time and no space."""
    Path(target).unlink(missing_ok=True)
    try:
        os.link(Path(source).resolve(), target)
    except OSError:
        shutil.copy2(source, target)
