"""Failures that the user can act on."""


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
