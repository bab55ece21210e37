"""The data folder and its SQLite file: format, transactions, erasing, and plain errors."""

import errno
import os
import sqlite3
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import platformdirs

from genrebase.errors import UserError
from index.errors import StoreError
from index.store import migration

FORMAT = 3
STORE_FILE = "library.sqlite"

_APPLICATION_ID = int.from_bytes(b"GSft")
_BUSY_SECONDS = 60
# Temporary files would hold pages outside the data folder.
_SETTINGS = ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "temp_store = MEMORY")
_NO_ROOM_FOR_LOG_INDEX = (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE)
# Checking reads the whole file. In a larger one, damage is reported when it is met.
_CHECK_AT_START_BYTES = 64 * 2**20
_TABLES_WITH_TEXT = ("pages", "aliases", "judgements", "own_genres", "lenses", "superseded")


def default_folder() -> Path:
    """Return the folder that GENRESIFT_DATA names, or else the platform's place for user data."""
    if named := os.environ.get("GENRESIFT_DATA"):
        return Path(named).expanduser()
    return platformdirs.user_data_path("genresift", appauthor=False)


def has_store(folder: Path) -> bool:
    return os.path.lexists(folder / STORE_FILE)


def make_private(folder: Path) -> None:
    """Create `folder` if need be, and close it to other accounts.

    A folder that is there for everyone, such as /tmp, stays open; our files in it are private.
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    state = folder.stat()
    is_ours = (
        os.name == "posix" and state.st_uid == os.getuid() and not state.st_mode & stat.S_ISVTX
    )
    if is_ours and state.st_mode & 0o077:
        folder.chmod(0o700)


class Database:
    """A pool of connections to one store, for any number of threads.

    With `read_only`, a store is neither made nor migrated, and only its own genres can be read.
    """

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        self.folder = folder
        self.path = folder / STORE_FILE
        self._idle: list[sqlite3.Connection] = []
        self._read_only: set[sqlite3.Connection] = set()
        self._connecting = threading.Lock()
        self._query_only = read_only
        try:
            if not read_only:
                self._prepare()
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

    def format(self) -> int:
        """Return the store's format, or 0 for a new file, and refuse what cannot be read."""
        with self.reading() as db:
            return self._format(db)

    def pending_removal(self) -> int | None:
        """Return the revision of the latest removal, unless its traces are erased."""
        with self.reading() as db:
            return db.execute("SELECT removed_at FROM state").fetchone()[0]

    def finish_removal(self, revision: int) -> None:
        with self.writing() as db:
            db.execute("UPDATE state SET removed_at = NULL WHERE removed_at = ?", [revision])

    def scrub(self) -> bool:
        """Leave no copy of a deleted row in the files, and say whether that was possible now.

        SQLite zeroes a deleted row, but not its copies in the write-ahead log, nor the strays that
        it leaves when it moves rows between blocks. The rows of `contents` and `profiles` never
        move, and the other tables that hold text are small, so writing those anew is enough.
        """
        self._empty_log()  # On a nearly full disk, that makes room.
        with self._without_foreign_keys() as db:
            for table in _TABLES_WITH_TEXT:
                db.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
                db.execute(f"DELETE FROM {table}")
                db.execute(f"INSERT INTO {table} SELECT * FROM kept")
                db.execute("DROP TABLE kept")
        with self.plain_errors(), closing(self._connect()) as db:
            if _is_mostly_free(db):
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

    def _prepare(self) -> None:
        with self.plain_errors():
            make_private(self.folder)
            if not self.path.exists():
                self.path.touch(0o600)
        if (found := self.format()) and self.size() <= _CHECK_AT_START_BYTES:
            self.check()
        if found < FORMAT:
            self._upgrade()

    def _format(self, db: sqlite3.Connection) -> int:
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
            if found:
                migration.set_aside(db, found)
            for statement in schema.split(";\n"):
                db.execute(statement)
            if found:
                migration.move(db, found)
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
            if self._query_only:  # A file opened with mode=ro would leave its log's files behind.
                if self._format(db) == 2:
                    migration.overlay_format_2(db)
                db.execute("PRAGMA query_only = ON")
        except (sqlite3.Error, StoreError):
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


def _is_mostly_free(db: sqlite3.Connection) -> bool:
    query = "SELECT 2 * freelist_count > page_count FROM pragma_freelist_count, pragma_page_count"
    return bool(db.execute(query).fetchone()[0])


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
