import jsonschema
import pytest
from openapi_spec_validator import validate

from genretagger.records import MAX_FIELD_CHARS
from index.search.query import MAX_LIMIT, MAX_QUERY_CHARS
from pagegenre.page import MAX_PAGE_CHARS
from server.inputs import MAX_OFFSET, MAX_RESULTS


@pytest.fixture
def spec(client):
    with client.get("/openapi.json") as response:
        return response.json


def operations(spec):
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path, operation


def media(part):
    return part["content"]["application/json"]


def check(spec, value, part):
    jsonschema.validate(value, media(part)["schema"] | {"components": spec["components"]})


def test_it_is_valid_and_names_every_route_of_the_api(spec, client):
    validate(spec)
    served = {
        (method, rule.rule)
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint.startswith("api.")
    }
    assert served == {(method, path) for method, path, _ in operations(spec)}


def test_every_example_gets_the_answer_described(spec, client, library):
    library.own_genres.add("Verse form")
    library.own_genres.answer("Verse form", [h.key for h in library.search("poem").hits[:3]], True)
    for method, path, operation in operations(spec):
        parameters = operation.get("parameters", [])
        query = {each["name"]: each["example"] for each in parameters if "example" in each}
        body = None
        if "requestBody" in operation:
            body = media(operation["requestBody"])["example"]
            check(spec, body, operation["requestBody"])
        with client.open(path, method=method, query_string=query, json=body) as response:
            check(spec, response.json, operation["responses"][str(response.status_code)])

        refusal = client.open(path, method=method, headers={"Origin": "https://example.com"})
        check(spec, refusal.json, spec["components"]["responses"]["Error"])


def test_its_limits_are_those_enforced(spec):
    search = {
        each["name"]: each["schema"] for each in spec["paths"]["/search"]["get"]["parameters"]
    }
    assert search["q"]["maxLength"] == MAX_QUERY_CHARS
    assert (search["limit"]["maximum"], search["offset"]["maximum"]) == (MAX_LIMIT, MAX_OFFSET)

    batch = media(spec["paths"]["/annotate"]["post"]["requestBody"])["schema"]
    assert batch["properties"]["results"]["maxItems"] == MAX_RESULTS

    record = spec["components"]["schemas"]["Record"]["properties"]
    for name in ("url", "title", "snippet"):
        assert record[name]["maxLength"] == MAX_FIELD_CHARS[name]
    assert record["html"]["maxLength"] == record["text"]["maxLength"] == MAX_PAGE_CHARS
