"""Who may ask: the owner's programs, browser and extensions, but no web page and no stranger.

The guards run before anything is read or searched, so the time a refusal takes says nothing.
"""

import hmac
import ipaddress
import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from flask import Response, request
from werkzeug.exceptions import Forbidden, Unauthorized

from genrebase.errors import UserError, os_errors_as

OTHER_ACCOUNT = "genresift.other_account"  # The WSGI key under which the listener reports one.

_EXTENSION_SCHEMES = ("chrome-extension://", "moz-extension://")
# Browsers fetch icons and search descriptions without credentials, and these hold nothing private.
_PUBLIC_ENDPOINTS = ("static", "web.opensearch")
_SAME_SITE_COOKIE = "genresift-same-site"
_TOKEN = re.compile(r"[!-~]{16,}")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Not "no-referrer", under which our own forms would send "Origin: null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
}


class FromAnotherPage(Forbidden):
    description = "Requests made by other web pages are refused."


@dataclass(frozen=True)
class Guards:
    """With a `token`, holding it is what counts; without one, being the owner's account."""

    token: str | None = None
    loopback_only: bool = True

    def __post_init__(self) -> None:
        if not self.loopback_only and self.token is None:
            raise ValueError("Serving beyond loopback requires a token.")

    def check_request(self) -> None:
        if self.loopback_only and not _is_loopback(request.headers.get("Host", "")):
            raise Forbidden("The Host header must be localhost or a loopback address.")
        if _made_by_another_page():
            raise FromAnotherPage
        if self.token is not None:
            if request.endpoint not in _PUBLIC_ENDPOINTS:
                _check_token(self.token)
        elif request.environ.get(OTHER_ACCOUNT):
            raise Forbidden(
                "This server belongs to another account on this machine, "
                "which can share it with --require-token."
            )

    def protect_response(self, response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        if response.status_code == 401:
            scheme = "Basic" if _is_for_people() else "Bearer"
            response.headers["WWW-Authenticate"] = f'{scheme} realm="genresift"'
        if self.token is not None and _is_for_people():
            response.set_cookie(_SAME_SITE_COOKIE, "1", httponly=True, samesite="Strict")
        return response


def _is_for_people() -> bool:
    if request.url_rule is None:  # A mistyped address, where a browser's password holds too.
        return "text/html" in request.headers.get("Accept", "")
    return request.blueprint not in (None, "api")


def _is_loopback(host: str) -> bool:
    """A name that only resolves to loopback is not enough: that is how DNS rebinding works."""
    name, _, port = host.rpartition(":")
    if not port.isdigit():
        name = host
    try:
        return name.lower() == "localhost" or ipaddress.ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return False


def _made_by_another_page() -> bool:
    headers = request.headers
    # "none" is the address bar, a bookmark or an extension. "same-site" may be any other port.
    if headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        return True
    # A page's speculation rules can prefetch an address, and that too is sent as "none".
    if "Sec-Purpose" in headers:
        return True
    source = headers.get("Origin") or headers.get("Referer")
    own = (f"http://{request.host}/", f"https://{request.host}/", *_EXTENSION_SCHEMES)
    return source is not None and not f"{source}/".startswith(own)


def _check_token(token: str) -> None:
    """Programs send the token as a bearer; a browser asks for it as a password.

    A cookie would not do, as browsers send it to every port of a host, whoever listens there.
    """
    given = request.authorization
    basic = given is not None and given.type == "basic"
    secret = (given and (given.password if basic else given.token)) or ""
    if not hmac.compare_digest(secret.encode(), token.encode()) or (basic and not _is_for_people()):
        raise Unauthorized("This server needs the token from the file 'token' in its data folder.")
    # Browsers repeat a password whichever page asks, and over plain HTTP beyond loopback they
    # do not say which did. Only a request from our own site brings this cookie, which is no secret.
    if basic and not ("Sec-Fetch-Site" in request.headers or _SAME_SITE_COOKIE in request.cookies):
        raise FromAnotherPage


def token_path(data_folder: Path) -> Path:
    """The token lives in a file, since every account can read a command line."""
    return data_folder / "token"


def load_token(data_folder: Path) -> str:
    """Return the folder's token, making one the first time."""
    path = token_path(data_folder)
    with os_errors_as(f"Cannot use the token in {path}"):
        if not path.exists():
            with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                print(secrets.token_urlsafe(32), file=file)
        token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not _TOKEN.fullmatch(token):
        raise UserError(
            f"The token in {path} must be 16 or more ASCII characters without spaces; "
            "delete the file to get a new one."
        )
    return token
