"""The genres, and the names that people call them by."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from genrebase.errors import UnknownGenreError

# What people read, where that is not simply the name with a capital.
_LABELS = {
    "childrens": "Children’s",
    "community": "Forum",
    "content-delivery": "Downloads and media",
    "faq": "FAQ",
    "gateway": "Login or redirect",
    "how-to": "How-to",
    "index": "Link list",
    "journalistic": "News",
    "user-input": "Form",
}
# Nearly every recipe, how-to and manual is informative too, so saying so is only clutter.
_HIDDEN_BESIDE = {
    "content-delivery": ("video",),
    "informative": ("recipe", "how-to", "documentation", "reference"),
}


@dataclass(frozen=True)
class Genre:
    """`nouns` are what a page of the genre is called: "poem" says nothing that `poetry` does not.

    `aliases` only select the genre: a joke is entertainment, but not all entertainment is a joke.
    An `own` genre is the user's. Unless it `learns`, it holds only what is put in it by hand.
    """

    name: str
    description: str = ""
    nouns: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    own: bool = False
    learns: bool = False

    @property
    def label(self) -> str:
        return label(self.name)

    @property
    def hidden_beside(self) -> tuple[str, ...]:
        """The genres beside which this one goes without saying."""
        return _HIDDEN_BESIDE.get(self.name, ())

    def to_json(self) -> dict[str, Any]:
        fields = ("name", "label", "description", "hidden_beside", "own", "learns")
        return {field: getattr(self, field) for field in fields}


def own_genre(name: str, *, learns: bool) -> Genre:
    description = "Your own, learnt from examples" if learns else "Your own, filled by hand"
    return Genre(name, description, own=True, learns=learns)


def label(name: str) -> str:
    """Return what people call a genre. Programs use its name."""
    return _LABELS.get(name) or name[:1].upper() + name[1:].replace("-", " ")


def shown(names: Sequence[str]) -> list[str]:
    """Return those of a page's genres that are worth showing. It still has the others."""
    return [name for name in names if set(_HIDDEN_BESIDE.get(name, ())).isdisjoint(names)]


def _genre(name: str, description: str, nouns: str = "", aliases: str = "") -> Genre:
    return Genre(name, description, tuple(nouns.split()), tuple(aliases.split()))


STANDARD_GENRES = (
    _genre("blog", "Dated posts by a person or an organisation", "blog weblog"),
    _genre("childrens", "Made for children to read or play", "children kid", "child"),
    _genre("commercial", "Promotes a company, product or service", "promotional", "marketing"),
    _genre("community", "Forums, Q&A and other pages written by visitors",
           "forum discussion", "thread"),
    _genre("content-delivery", "Downloads, video, audio and galleries", "", "download media"),
    _genre("documentation", "Manuals, API references and help centres",
           "documentation docs manual"),
    _genre("entertainment", "Jokes, games, quizzes, comics and horoscopes",
           "entertainment", "joke game fun humour humor"),
    _genre("error-message", "Says that the wanted content is not there", "", "error 404"),
    _genre("faq", "Prepared questions with their answers", "faq"),
    _genre("gateway", "Only passes the visitor on: login, redirect or splash", "", "redirect"),
    _genre("how-to", "Teaches a task in steps", "howto tutorial", "instructions"),
    _genre("index", "Link lists, directories, archives and front pages", "", "directory links"),
    _genre("informative", "Lasting, objective information for a general reader",
           "", "info information"),
    _genre("journalistic", "Reports or comments on current events", "news", "journalism"),
    _genre("listicle", "Ranked or numbered round-ups, such as “10 best…”",
           "listicle", "top-10 top-ten round-up"),
    _genre("official", "Terms, policies, licences, laws and standards", "", "legal"),
    _genre("personal", "One person on their own life, work or views", "", "homepage"),
    _genre("poetry", "Poems and song lyrics", "poem poetry", "lyrics verse"),
    _genre("pornographic", "Meant to arouse sexually", "porn pornography", "adult nsfw"),
    _genre("prose-fiction", "Short stories, chapters, tales and fan fiction",
           "fiction story", "prose fanfiction"),
    _genre("recipe", "Ingredients and method for food or drink", "recipe"),
    _genre("reference", "Entries in encyclopedias, wikis, dictionaries and glossaries",
           "", "wiki encyclopedia encyclopaedia dictionary glossary"),
    _genre("review", "Judges or compares products, works or services", "review"),
    _genre("scientific", "Research reported to experts", "research", "science paper academic"),
    _genre("shopping", "Product pages, catalogues and other pages that sell",
           "shop buy", "store product"),
    _genre("social", "Profiles, feeds and posts on social networks",
           "", "social-network social-media"),
    _genre("user-input", "Mainly a form: sign-up, contact, survey or calculator", "", "form login"),
    _genre("video", "Videos to watch, and their channels", "video"),
)  # fmt: skip
# No model gives this one.
BLOCKED = Genre("blocked", "On a site that you block")


def _key(name: str) -> str:
    """Fold case, punctuation and plurals, so that "Prose fiction" meets `prose-fiction`."""
    letters = re.sub(r"[\W_]+", "", name.casefold())
    return re.sub(r"ies$", "y", letters).removesuffix("s")


class GenreList:
    """The genres of one model, in the order of its score columns, and then the user's own.

    An own genre takes the place of a model's of the same name.
    """

    def __init__(self, names: Iterable[str], own: Sequence[Genre] = ()) -> None:
        described = {genre.name: genre for genre in (*STANDARD_GENRES, *own)}
        self.own = tuple(own)
        self.names = tuple(dict.fromkeys([*names, *(genre.name for genre in own)]))
        self._genres = [described.get(name, Genre(name)) for name in self.names]
        self._by_key = {
            _key(word): genre.name
            for genre in self
            for word in (*genre.nouns, *genre.aliases, genre.label)
        } | {_key(name): name for name in (*self.names, *(genre.name for genre in own))}

    def __iter__(self) -> Iterator[Genre]:
        return iter(self._genres)

    def __len__(self) -> int:
        return len(self.names)

    def find(self, name: str) -> str | None:
        """Return the proper name of the genre that `name` stands for, if any."""
        return name if name in self.names else self._by_key.get(_key(name))

    def called(self, name: str) -> Genre | None:
        """Return the genre that has this name or label. An alias is not enough."""
        return next(
            (g for g in (*self.own, *self) if _key(name) in map(_key, (g.name, g.label))), None
        )

    def resolve(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return the proper names, once each, for names as typed. Each may be a comma list."""
        resolved = self.tidy(names)
        for name in resolved:
            if name not in self.names:
                raise UnknownGenreError(
                    f"There is no genre {name[:60]!r}; the genres are {', '.join(self.names)}."
                )
        return resolved

    def tidy(self, names: Iterable[str]) -> tuple[str, ...]:
        """Resolve names, but keep those that are not in this list as they were typed."""
        typed = (part.strip() for text in names for part in text.split(","))
        return tuple(dict.fromkeys(self.find(name) or name for name in typed if name))


@lru_cache(maxsize=4)
def with_own_genres(genres: GenreList, own: tuple[Genre, ...]) -> GenreList:
    return GenreList(genres.names, own) if own else genres
