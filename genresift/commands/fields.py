"""The options that name a table's columns, for `classify` and `train`."""

from collections.abc import Callable
from typing import Any

import click


def field_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, holds in (
        ("url", "the address, such as source.link"),
        ("html", "the HTML"),
        ("text", "the text, such as body"),
    ):
        option = click.option(f"--{name}-field", metavar="F", help=f"The column with {holds}.")
        command = option(command)
    return command
