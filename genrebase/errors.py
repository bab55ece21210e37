"""Failures that the user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Its message is one plain sentence that names the cause, fit to show as it is."""


class RecordError(UserError):
    """One record cannot be used; the others can."""


class TooLargeError(RecordError):
    """A record is past a stated limit of size or nesting."""


class UnknownGenreError(UserError):
    """A name matches none of the model's genres."""


class ModelError(UserError):
    """A model cannot be trained or loaded."""


@contextmanager
def os_errors_as(failure: str) -> Iterator[None]:
    """Raise `UserError` for an `OSError`, with `failure` and then the system's reason."""
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough.
    except OSError as error:
        raise UserError(f"{failure}: {error.strerror or error}.") from error
