"""The screens that set, list and undo the user's corrections."""

from typing import Any, NamedTuple

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response as Redirect

from genrebase.errors import RecordError
from index.entries import Correction, PageCorrection, SiteCorrection
from server import inputs
from server.context import library
from server.places import Place, see_other
from server.saved import requested_page

blueprint = Blueprint("correcting", __name__)


class Row(NamedTuple):
    """A correction as it is listed. `title` is None unless it is a stored page's."""

    kind: str
    target: str
    genres: tuple[str, ...]
    title: str | None
    is_undone: bool


@blueprint.get("/correct")
def form() -> str:
    return _form()


def _form(problem: str = "") -> str:
    """After a `problem`, the form keeps what was ticked and typed."""
    place, page = Place.of_request(), requested_page()
    of_site = library().site_correction(page.site) if page.site else None
    return render_template(
        "correct.html",
        view=place.view,
        place=place,
        page=page,
        genres=library().genres(),
        ticked=request.form.getlist("genres") if problem else page.tagging.genres,
        problem=problem,
        rows=_rows([library().page_correction(page.key), of_site]),
    )


@blueprint.post("/correct")
def correct() -> Redirect | tuple[str, int]:
    place, page = Place.of_request(), requested_page()
    genres = tuple(request.form.getlist("genres"))
    if request.form.get("name", "").strip():
        try:
            genres += (_new_genre(),)
        except RecordError as error:
            return _form(str(error)), 400
    if request.form.get("scope") != "site" or not page.site:
        library().correct(PageCorrection(page.key, genres))
        return see_other(place.back(page.key, "page"))
    library().correct(SiteCorrection(page.site, genres))
    if library().page_correction(page.key):
        return see_other(place.link(".form", url=page.key, done="site-but-not-page"))
    return see_other(place.back(page.key, "site"))


def _new_genre() -> str:
    """Return the name of the genre that the form names, adding it if it is new."""
    name, learns = request.form["name"], "learns" in request.form
    return (library().genres().called(name) or library().own_genres.add(name, learns=learns)).name


@blueprint.get("/corrected")
def every() -> str:
    place = Place.of_request()
    rows = _rows([*library().corrections()])
    return render_template("corrected.html", view=place.view, place=place, rows=rows)


@blueprint.post("/undo")
def undo() -> Redirect:
    """The row stays in the list, marked as undone, so that no other moves under the pointer."""
    correction = _named()
    if isinstance(correction, SiteCorrection):
        library().undo_site_correction(correction.site)
    elif (own := library().page_correction(correction.url)) and own.url == correction.url:
        library().undo_page_correction(own.url)  # Never that of a similar address.
    kind, target = _kind_and_target(correction)
    return _return("undone", kind=kind, target=target, genres=correction.genres, _anchor="undone")


@blueprint.post("/redo")
def redo() -> Redirect:
    library().correct(_named())
    return _return("redone")


def _return(done: str, **more: Any) -> Redirect:
    """Go back to the list that the button was in: a page's own, or that of all corrections."""
    url = inputs.text("url") or None
    return see_other(
        Place.of_request().link(".form" if url else ".every", url=url, done=done, **more)
    )


def _named() -> Correction:
    kind = SiteCorrection if inputs.text("kind") == "site" else PageCorrection
    return kind(inputs.required_text("target"), tuple(request.args.getlist("genres")))


def _rows(corrections: list[Correction | None]) -> list[Row]:
    rows = {_kind_and_target(each): (each.genres, False) for each in corrections if each}
    if inputs.text("target"):
        undone = _named()
        rows.setdefault(_kind_and_target(undone), (undone.genres, True))
    return [
        Row(kind, target, genres, library().title_of(target) if kind == "page" else None, is_undone)
        for (kind, target), (genres, is_undone) in sorted(rows.items())
    ]


def _kind_and_target(correction: Correction) -> tuple[str, str]:
    if isinstance(correction, SiteCorrection):
        return "site", correction.site
    return "page", correction.url
