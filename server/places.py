"""Where the user came from, so that a form can return there and say what happened."""

from dataclasses import dataclass, replace
from typing import Any, Self

from flask import redirect
from werkzeug.wrappers import Response as Redirect

from server import inputs
from server.limits import MAX_OFFSET
from server.view import View

# The address names one of these, so that no link can put words of its own on the page.
_CONFIRMATIONS = {
    "edited": "Your changes are saved.",
    "restored": "This copy is now the one that is shown.",
    "erased": "The page is erased, with its copies, note and correction.",
    "gone": "That page was already erased.",
    "page": "Saved for this page.",
    "site": "Saved for the whole site.",
    "site-but-not-page": (
        "Saved for the site. This page keeps its own correction; undo that to follow the site."
    ),
    "added": "Added to the genre. The other genres are as they were.",
    "taken-out": "Taken out of the genre.",
    "withdrawn": "The answer is withdrawn.",
    "undone": "The correction is undone.",
    "changed": "That correction was changed meanwhile, so it is kept as you see it now.",
    "redone": "The correction is back.",
    "yes": "Saved as a yes.",
    "no": "Saved as a no.",
    "genre-removed": "The genre is removed. Its pages stay.",
    "lens-saved": "The lens is saved.",
    "lens-deleted": "The lens is deleted.",
    "lenses-imported": "The lenses are imported.",
    "rule-saved": "The rule is saved.",
    "rule-removed": "Done.",
    "list-saved": "The list is saved.",
    "list-dropped": "The list is dropped.",
}


@dataclass(frozen=True)
class Place:
    """A search, the hit in it that was opened, and whether the user went on to its saved text."""

    view: View
    hit: int = 0
    reading: bool = False

    @classmethod
    def of_request(cls) -> Self:
        hit = inputs.number("hit", default=0, most=MAX_OFFSET)
        return cls(View.of_request(), hit, inputs.flag("reading"))

    def in_saved_text(self) -> Self:
        return replace(self, reading=True)

    def link(self, endpoint: str, **more: Any) -> str:
        more = {"hit": self.hit or None, "reading": 1 if self.reading else None} | more
        return self.view.link(endpoint, **more)

    def results(self, done: str | None = None) -> str:
        return self.view.link(done=done, _anchor=f"hit-{self.hit}" if self.hit else None)

    def saved_text(self, key: str, **more: Any) -> str:
        return self.link("saved.read", url=key, reading=None, **more)

    def back(self, key: str, done: str | None = None) -> str:
        return self.saved_text(key, done=done) if self.reading else self.results(done)


def see_other(link: str) -> Redirect:
    return redirect(link, 303)


def confirmation() -> str | None:
    return _CONFIRMATIONS.get(inputs.text("done"))
