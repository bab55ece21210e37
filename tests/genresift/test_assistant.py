"""`genresift mcp`, through the SDK's own client."""

import asyncio
import os
import sys

import pytest

from genretagger.corrections import SiteCorrection
from genretagger.records import Record
from index.library import Library

mcp = pytest.importorskip("mcp", reason="needs the mcp extra")

ODE, THREAD = "https://poems.example/ode", "https://talk.example/t/1"
LONG = " ".join(f"Tide number {n} came in." for n in range(2_000))


@pytest.fixture
def library(data_folder, tagger):
    with Library(data_folder, tagger) as library:
        library.add(
            Record(url=ODE, title="Ode", text=LONG, note="Learn it", correction=("poetry",))
        )
        library.add(Record(url=THREAD, text="Which tide is best?", correction=("community",)))
        library.correct(SiteCorrection("shop.example", ("shopping",)))
        yield library


@pytest.fixture
def call(library):
    """Give a tool's answer, or the message of its error."""
    from genresift.assistant import assistant_server

    async def ask(tool, arguments):
        async with mcp.Client(assistant_server(library)) as client:
            answer = await client.call_tool(tool, arguments)
        return answer.content[0].text if answer.is_error else answer.structured_content

    return lambda tool, **arguments: asyncio.run(ask(tool, arguments))


def urls(items):
    return [item["url"] for item in items]


def test_the_command_serves_three_read_only_tools_over_its_pipes(library):
    async def talk():
        command = mcp.StdioServerParameters(
            command=sys.executable, args=["-m", "genresift", "mcp"], env=dict(os.environ)
        )
        async with mcp.Client(command) as client:
            return await client.list_tools(), await client.call_tool("search_pages", {})

    listed, found = asyncio.run(talk())
    assert [tool.name for tool in listed.tools] == ["search_pages", "read_page", "tag_results"]
    assert all(tool.annotations.read_only_hint for tool in listed.tools)
    assert "Discussions" in listed.tools[0].description
    assert found.structured_content["total"] == 2


def test_a_search_takes_genres_and_lenses(call):
    [hit] = call("search_pages", query="tide", genres=["poems"])["hits"]
    assert (hit["url"], hit["genres"], hit["note"]) == (ODE, ["poetry"], "Learn it")
    assert urls(call("search_pages", query="tide", lens="discussions")["hits"]) == [THREAD]
    assert urls(call("search_pages", query="tide", exclude=["poetry"])["hits"]) == [THREAD]
    assert "the lenses are" in call("search_pages", lens="nonesuch")


def test_the_parts_of_a_page_make_up_its_text(call):
    parts = call("read_page", url=ODE)["parts"]
    assert parts == 3
    assert "".join(call("read_page", url=ODE, part=n)["text"] for n in (1, 2, 3)) == LONG
    assert "last part is 3" in call("read_page", url=ODE, part=4)
    assert ODE in call("read_page", url=f"{ODE}/")


def test_results_are_tagged_and_filtered_and_none_is_stored(call, library):
    results = [{"url": THREAD}, {"url": "https://shop.example/boots", "title": "Boots"}]
    assert [it["genres"] for it in call("tag_results", results=results)["kept"]] == [
        ["community"],
        ["shopping"],
    ]
    answer = call("tag_results", results=results, lens="No selling")
    assert urls(answer["kept"] + answer["hidden"]) == urls(results)
    assert len(answer["hidden"]) == 1
    assert library.count() == 2
