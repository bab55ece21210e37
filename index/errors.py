"""Failures of the library that the user can act on."""

from collections.abc import Sequence

from genrebase.errors import RecordError, UnknownGenreError, UserError

_MAX_NEAR = 5


class StoreError(UserError):
    """The data folder cannot be read or written. The request itself may have been fine."""


class DamagedPageError(StoreError):
    """One stored page cannot be read; the others can."""


class NoSuchPageError(UserError):
    """The page or the copy that was named is not in the library. `near` are addresses that are."""

    def __init__(self, message: str, near: Sequence[str] = ()) -> None:
        self.near = list(near[:_MAX_NEAR])
        super().__init__(f"{message} Did you mean {' or '.join(self.near)}?" if near else message)


class ConflictError(UserError):
    """What a request would change is no longer as its sender saw it."""


class ForgottenError(RecordError):
    """An import holds a page that was removed, and leaves it out."""

    def __str__(self) -> str:
        return "This page was removed; add it by itself to bring it back."


class QueryError(UserError):
    """A search is past a stated limit."""


class LensError(RecordError):
    """A lens cannot be saved as it is, or there is none of that name."""


class OwnGenreError(RecordError):
    """A genre of the user's own cannot be added."""


class NoSuchGenreError(OwnGenreError):
    """What was named is not a genre of the user's own."""


class MistypedGenreError(UnknownGenreError):
    """A name that is near a genre's."""

    def __init__(self, typed: str, meant: str) -> None:
        super().__init__(f"There is no genre {typed[:60]!r}; did you mean {meant}?")
        self.typed = typed
        self.meant = meant
