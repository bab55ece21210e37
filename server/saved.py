"""The screen of one saved page: its text, the user's details, its copies, and forgetting it."""

import re
from datetime import datetime

from flask import Blueprint, render_template, request
from werkzeug.wrappers import Response as Redirect

from genrebase.dates import iso_date, local_time
from genrebase.errors import RecordError
from index.entries import Details
from index.results import SavedPage
from server import inputs
from server.inputs import library
from server.view import Place, confirmation, see_other

blueprint = Blueprint("saved", __name__)
blueprint.add_app_template_global(confirmation)

_MAX_ID = 10**12 - 1


@blueprint.get("/read")
def read() -> str:
    return _screen(requested_page(requested_copy()))


@blueprint.post("/edit")
def edit() -> Redirect | tuple[str, int]:
    """Save only the fields that were changed in this form, which says what each was before."""
    page = requested_page()
    changes, overwritten = {}, False
    for name, stored in _form_of(page.details).items():
        before = _lines(request.form.get(f"{name}_before", stored))
        if (typed := _lines(request.form.get(name, before))) not in (before, stored):
            changes[name] = typed
            overwritten |= before != stored
    if overwritten:
        problem = "This page was changed meanwhile, as shown above. Save again to overwrite that."
        return _screen(page, changes, problem), 409
    try:
        library().edit(page.key, _as_json(changes, page.details))
    except RecordError as error:
        return _screen(page, changes, str(error)), 400
    return see_other(Place.of_request().saved_text(page.key, done="edited"))


@blueprint.post("/restore")
def restore() -> Redirect:
    place, page = Place.of_request(), requested_page()
    library().restore(page.key, requested_copy() or 0)
    return see_other(place.saved_text(page.key, done="restored"))


@blueprint.post("/forget")
def forget() -> Redirect:
    place = Place.of_request()
    removed = library().remove(urls=[inputs.required_text("url"), *request.form.getlist("also")])
    return see_other(place.results("erased" if removed else "gone"))


def requested_page(copy: int | None = None) -> SavedPage:
    if (page := library().read(url := inputs.required_text("url"), copy)) is None:
        raise library().not_found(url)
    return page


def requested_copy() -> int | None:
    return inputs.number("copy", default=0, most=_MAX_ID) or None


def _screen(page: SavedPage, changes: dict[str, str] | None = None, problem: str = "") -> str:
    place, asked, whole = Place.of_request(), requested_copy(), inputs.flag("whole")
    # The link from a hit brings the query as it was searched, where that was respelled.
    words = inputs.text("words") or place.view.query
    return render_template(
        "read.html",
        view=place.view,
        place=place,
        page=page,
        other_copy=next((c for c in page.copies if c.id == asked and not c.shown), None),
        whole=whole,
        article=library().article(page.key, asked, query=words, whole=whole),
        before=_form_of(page.details),
        form=_form_of(page.details) | (changes or {}),
        problem=problem,
    )


def _form_of(details: Details) -> dict[str, str]:
    return {
        "user_title": " ".join((details.user_title or "").split()),
        "tags": ", ".join(details.tags),
        "note": _lines(details.note or ""),
        "saved": local_time(details.saved).date().isoformat(),
    }


def _as_json(changes: dict[str, str], stored: Details) -> dict[str, object]:
    fields: dict[str, object] = {**changes}
    if "tags" in changes:
        # An imported folder's name may hold a comma, and stays one tag.
        whole = [rf"\s*{re.escape(tag)}\s*(?=,|$)" for tag in stored.tags if "," in tag]
        fields["tags"] = re.findall("|".join([*whole, "[^,]+"]), changes["tags"])
    if changes.get("saved"):
        try:
            fields["saved"] = iso_date(datetime.fromisoformat(changes["saved"]).astimezone())
        except (ValueError, OverflowError, OSError):
            raise RecordError("The date must be written like 2025-03-31.") from None
    return fields


def _lines(text: str) -> str:
    """Browsers send every line break as CR LF."""
    return re.sub(r"\r\n?", "\n", text).strip()
