"""The SQLite file: its format, its transactions, and its failures as plain sentences."""

import errno
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from genrebase.errors import UserError
from index.errors import StoreError
from index.store import erasing, migration
from index.store.folder import STORE_FILE, make_private

FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"GSft")
_BUSY_SECONDS = 60
# Temporary files would hold pages outside the data folder.
_SETTINGS = ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "temp_store = MEMORY")
_NO_ROOM_FOR_LOG_INDEX = (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE)
# Checking reads the whole file. In a larger one, damage is reported when it is met.
_CHECK_AT_START_BYTES = 64 * 2**20


class Database:
    """A pool of connections to one store, for any number of threads."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / STORE_FILE
        self._idle: list[sqlite3.Connection] = []
        self._read_only: set[sqlite3.Connection] = set()
        self._connecting = threading.Lock()
        try:
            with self.plain_errors():
                make_private(folder)
                if not self.path.exists():
                    self.path.touch(0o600)
            with self.reading() as db:
                found = self._format(db)
            if found and self.size() <= _CHECK_AT_START_BYTES:
                self.check()
            if found < FORMAT:
                self._upgrade()
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Return a transaction that sees the store as it was at its first read."""
        with self._connection(read_only_will_do=True) as db, db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Return a transaction that is on disk when it ends. Other writers wait for it."""
        with self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            db.execute("UPDATE state SET revision = revision + 1")
            yield db

    def check(self) -> None:
        with self.reading() as db:
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self._damaged()

    def scrub(self) -> bool:
        """Leave no copy of a deleted row in the files, and say whether that was possible now."""
        self._empty_log()  # On a nearly full disk, that makes room.
        with self._without_foreign_keys() as db:
            erasing.rewrite_tables(db)
        with self.plain_errors(), closing(self._connect()) as db:
            if erasing.is_mostly_free(db):
                db.execute("PRAGMA temp_store = FILE")  # It may not fit in memory.
                with suppress(sqlite3.OperationalError):  # Nor on the disk.
                    db.execute("VACUUM")
        return self._empty_log()

    def size(self) -> int:
        return self.path.stat().st_size

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        """Turn failures of the data folder into `StoreError`."""
        try:
            yield
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise self._full() from error
            raise self._unusable(error.strerror) from error
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_MISUSE) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged() from error
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise self._full() from error
            raise self._unusable(str(error)) from error

    def _format(self, db: sqlite3.Connection) -> int:
        """Return the store's format, or 0 for a new file, and refuse what cannot be read."""
        [application] = db.execute("PRAGMA application_id").fetchone()
        [version] = db.execute("PRAGMA user_version").fetchone()
        if application != _APPLICATION_ID:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise StoreError(f"{self.path} is another program's database; it was left alone.")
            return 0
        if version > FORMAT:
            raise StoreError(
                f"The store {self.path} was written by a newer Genresift (format {version}; "
                f"this one reads {FORMAT}), so upgrade to open it."
            )
        return version

    def _upgrade(self) -> None:
        """Create the tables, and fill them from an earlier format's. It is all or nothing."""
        schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
        with self._connection() as db:
            _enable_log(db)
        with self._without_foreign_keys() as db:
            if (found := self._format(db)) == FORMAT:
                return  # Another process was quicker.
            if found == 1:
                migration.set_aside_format_1(db)
            for statement in schema.split(";\n"):
                db.execute(statement)
            if found == 1:
                migration.move_format_1(db)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT}")
        self._empty_log()

    def _empty_log(self) -> bool:
        deadline = time.monotonic() + _BUSY_SECONDS
        with self.plain_errors(), closing(self._connect()) as db:
            # A checkpoint keeps writers out while it waits for readers, and a reader may be waiting
            # to write. So it waits briefly, says 1, and pauses for longer than a writer's retry.
            db.execute("PRAGMA busy_timeout = 100")
            while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.15)
        return True

    @contextmanager
    def _without_foreign_keys(self) -> Iterator[sqlite3.Connection]:
        """Return a write transaction in which whole tables can be replaced."""
        with self.plain_errors(), closing(self._connect()) as db, db:
            db.execute("PRAGMA foreign_keys = OFF")
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def _connection(self, *, read_only_will_do: bool = False) -> Iterator[sqlite3.Connection]:
        with self.plain_errors(), ExitStack() as stack:
            with self._connecting:
                if db := self._writable():
                    stack.callback(self._idle.append, db)
                elif read_only_will_do:
                    # SQLite then keeps the log's index in memory.
                    db = self._connect("mode=ro&readonly_shm=1")
                    self._read_only.add(db)
                    stack.callback(self._read_only.remove, db)
                    stack.callback(db.close)
                else:
                    raise self._full()
            yield db

    def _writable(self) -> sqlite3.Connection | None:
        """Return a connection, unless the disk has no room even for the index of the log."""
        if self._read_only:  # A process's connections share that index, read-only or not.
            return None
        try:
            return self._idle.pop() if self._idle else self._connect()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode in _NO_ROOM_FOR_LOG_INDEX:
                return None
            raise

    def _connect(self, options: str = "mode=rw") -> sqlite3.Connection:
        db = sqlite3.connect(
            f"file:{quote(os.fsencode(self.path), safe='')}?{options}",
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            for setting in _SETTINGS:
                db.execute(f"PRAGMA {setting}")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _damaged(self) -> StoreError:
        return StoreError(
            f"The store {self.path} is damaged and was left as it is; "
            "restore it from a backup, or move it away to start afresh."
        )

    def _full(self) -> StoreError:
        return StoreError(
            f"The disk that holds {self.folder} is full or failing; what was saved before is safe."
        )

    def _unusable(self, reason: str | None) -> StoreError:
        return StoreError(f"The data folder {self.folder} cannot be used: {reason}.")


@contextmanager
def savepoint(db: sqlite3.Connection) -> Iterator[None]:
    """Undo a block's writes if it raises a `UserError`, and let the transaction go on."""
    db.execute("SAVEPOINT step")
    try:
        yield
    except UserError:
        db.execute("ROLLBACK TO step")
        db.execute("RELEASE step")
        raise
    db.execute("RELEASE step")


def _enable_log(db: sqlite3.Connection) -> None:
    """Switch to WAL. Of two processes that try at once, SQLite fails one without waiting."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
