"""The search page. Like every page for people, it runs no script."""

import math
from contextlib import suppress
from dataclasses import replace

from flask import Blueprint, Response, redirect, render_template
from flask.typing import ResponseReturnValue

from genrebase.addresses import AddressError
from genrebase.errors import UnknownGenreError, UserError
from index.errors import MistypedGenreError, QueryError
from index.results import Results
from index.search.query import MAX_QUERY_CHARS, OperatorError, with_genre_renamed
from server.inputs import library
from server.view import FILTERS, HITS_PER_PAGE, View

_BROWSABLE_PAGES = 3 * HITS_PER_PAGE

blueprint = Blueprint("web", __name__)
blueprint.app_context_processor(lambda: {"MAX_QUERY_CHARS": MAX_QUERY_CHARS})
for _filter in FILTERS:
    blueprint.add_app_template_filter(_filter)


@blueprint.get("/")
def search() -> ResponseReturnValue:
    asked = View.of_request()
    try:
        view = asked.with_typed_genres(library().genres())
        results = _find(view)
    except (QueryError, AddressError, UnknownGenreError) as error:
        return _refusal(asked, error), 400
    last_page = max(1, math.ceil(results.total / HITS_PER_PAGE))
    if view.page > last_page:
        return redirect(view.but(page=last_page).link())
    if not results.total and not library().count():
        return render_template("welcome.html", view=view)
    is_large_front_page = view == View() and results.total > _BROWSABLE_PAGES
    filtered = view.genres + view.exclude
    learning = [
        genre for genre in library().genres().own if genre.learns and genre.name in filtered
    ]
    return render_template(
        "search.html",
        view=view,
        results=results,
        facets=results.facets | {g: results.facets.get(g, 0) for g in filtered},
        overview=library().overview() if is_large_front_page else None,
        lenses=library().lenses.usable(),
        built_in=[lens.name for lens in library().lenses.built_in()],
        learning=learning,
        unread=library().own_genres.unread() if learning else 0,
        last_page=last_page,
    )


def _find(view: View) -> Results:
    return library().search(
        view.query,
        genres=view.genres,
        exclude=view.exclude,
        limit=HITS_PER_PAGE,
        offset=(view.page - 1) * HITS_PER_PAGE,
        # Rather than nothing, show every genre, unless the user has hidden some.
        relax=not view.exclude,
        match=view.match,
        sort=view.sort,
    )


def _refusal(asked: View, error: UserError) -> str:
    """Explain a query that cannot be read, on a page that keeps it and the genre filter."""
    known = library().genres()
    view = replace(
        asked,
        genres=tuple(filter(known.find, asked.genres)),
        exclude=tuple(filter(known.find, asked.exclude)),
    )
    message, meant = str(error), None
    if isinstance(error, OperatorError):
        message, meant = error.reason, view.searching(error.query).but(**error.options)
    elif isinstance(error, MistypedGenreError):
        other = view.searching(with_genre_renamed(view.query, known, error.typed, error.meant))
        with suppress(UserError):
            if other.query != view.query and _find(other.with_typed_genres(known)).total:
                meant = other
    return render_template("search/refused.html", view=view, message=message, meant=meant)


@blueprint.get("/opensearch.xml")
def opensearch() -> Response:
    return Response(
        render_template("opensearch.xml"), mimetype="application/opensearchdescription+xml"
    )
