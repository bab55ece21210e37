"""What a request handler needs of the running app."""

from flask import current_app

from index.library import Library


def library() -> Library:
    return current_app.config["LIBRARY"]
