"""One link, as each service exports it."""

import json

import pytest

from tests.index.readers.reading import links, organised, read, records, skipped

URL, DATE, UNIX = "https://cook.example.org/soup", "2020-09-13T12:26:40Z", 1_600_000_000
TAGS = ("green", "soup")

WALLABAG = {
    "url": URL,
    "title": "Peas",
    "is_archived": 0,
    "content": "<p>A kingfisher",
    "tags": TAGS,
    "created_at": "2020-09-13T14:26:40+0200",
    "annotations": [{"text": "Soak"}],
}
OMNIVORE = {"url": URL, "slug": "peas-1", "title": "Peas", "labels": TAGS, "savedAt": DATE}
KARAKEEP = {"createdAt": UNIX, "title": "Peas", "note": "Soak", "tags": ["green"], "lists": ["k"]}
LINKWARDEN = {"url": URL, "name": "Peas", "description": "Soak", "createdAt": DATE}
LINKWARDEN["tags"] = [{"id": 1, "name": "green"}]
JSON = {
    "Pinboard": [
        {"href": URL, "description": "Peas", "extended": "Soak", "time": DATE, "tags": "green soup"}
    ],
    "Delicious": [
        {"url": URL, "title": "Peas", "description": "Soak", "tags": TAGS, "created": str(UNIX)}
        | {"owner": "ann", "others": 9}
    ],
    "wallabag": [WALLABAG],
    "Karakeep": {
        "bookmarks": [KARAKEEP | {"content": {"type": "link", "url": URL}}],
        "lists": [{"id": "k", "name": "soup", "parentId": "k"}],
    },
    "Linkwarden": {
        "name": "Ann",
        "collections": [
            {"id": 1, "name": "soup", "links": []},
            {"id": 2, "name": "Unorganized", "parentId": 1, "links": [LINKWARDEN]},
        ],
    },
}
CSV = {
    "Zotero": "Item Type,Title,Url,Date,Date Added,Notes,Manual Tags,Automatic Tags\n"
    f"webpage,Peas,{URL},2011,2020-09-13 12:26:40,<div><p>Soak</p></div>,green,soup; green",
    "Raindrop": "id,title,note,excerpt,url,folder,tags,created,cover,highlights,favorite\n"
    f"1,Peas,Soak,,{URL},green / soup,green,{DATE},,,false",
    "Instapaper": "URL,Title,Selection,Folder,Timestamp,Tags\n"
    f'{URL},Peas,Soak,soup,{UNIX},"[""green""]"',
    "a sheet": f"Name;Link;Notes;Tags;Date added\nPeas;{URL};Soak;green, soup;13.09.2020 12:26:40",
}
WITHOUT_NOTES = {
    "Omnivore": json.dumps([OMNIVORE]),
    "Pocket": f"title,url,time_added,tags,status\nPeas,{URL},{UNIX},green|soup,unread",
    "Readwise": "Title,URL,ID,Document tags,Saved date,Reading progress,Location,Seen\n"
    f"Peas,{URL},1,\"['green', 'soup']\",2020-09-13 12:26:40.123000+00:00,0,new,True\n"
    f"News,{URL}2,2,,2020-09-13 12:26:40+00:00,0,feed,False",
    "wallabag": "Title;URL;Content;Tags;MIME Type;Language;Creation date\n"
    f'Peas;{URL};"<p>A\nkingfisher";"green, soup";text/html;en;"13/09/2020 12:26:40"',
}


@pytest.mark.parametrize("service", [*JSON, *CSV])
def test_everything_comes_along(tmp_path, service):
    items = read(tmp_path, "export", CSV.get(service) or json.dumps(JSON[service], indent=1))
    assert organised(items) == [(URL, "Peas", "Soak", TAGS, DATE)]
    assert skipped(items) == []


@pytest.mark.parametrize("service", WITHOUT_NOTES)
def test_services_that_export_no_notes(tmp_path, service):
    items = read(tmp_path, "export", WITHOUT_NOTES[service])
    assert organised(items) == [(URL, "Peas", None, TAGS, DATE)]


def test_a_saved_article_is_stored_offline_and_a_missing_one_is_fetched(tmp_path):
    failed = WALLABAG | {"content": "wallabag can't retrieve contents", "title": "No title found"}
    saved, missing = read(tmp_path, "a.json", json.dumps([WALLABAG, failed]))
    assert (saved.link, saved.record.html, saved.record.captured) == (None, "<p>A kingfisher", DATE)
    assert links([missing]) == [(URL, None)]


def test_a_text_among_the_bookmarks_is_a_document(tmp_path):
    export = {"bookmarks": [KARAKEEP | {"content": {"type": "text", "text": "Buy peas"}}]}
    [note] = records(read(tmp_path, "a.json", json.dumps(export)))
    assert (note.text, note.note, note.saved) == ("Buy peas", "Soak", DATE)
    assert note.id


@pytest.mark.parametrize(("slug", "html"), [("peas-1", "<p>Peas"), ("../other", None)])
def test_articles_are_read_from_beside_the_list_and_nowhere_else(tmp_path, slug, html):
    (tmp_path / "content").mkdir()
    (tmp_path / "content" / "peas-1.html").write_text("<p>Peas")
    (tmp_path / "other.html").write_text("<p>Private")
    [found] = records(read(tmp_path, "metadata.json", json.dumps([OMNIVORE | {"slug": slug}])))
    assert found.html == html


def test_a_column_of_content_that_is_not_read_is_pointed_out(tmp_path):
    items = read(tmp_path, "a.csv", f"url,status,Body\n{URL},new,Soak the peas")
    assert skipped(items) == ["the text in the field 'body', which is not read"]


def test_a_file_of_records_is_never_taken_for_a_services_links(tmp_path):
    [item] = read(tmp_path, "a.jsonl", json.dumps({"url": URL, "time_added": UNIX}))
    assert (item.record.url, item.link) == (URL, None)


def test_a_table_of_passwords_is_not_read(tmp_path):
    items = read(tmp_path, "a.csv", f"Title,URL,Username,Password,Notes\nCook,{URL},ann,x,PIN 12")
    assert (records(items), skipped(items)) == ([], ["a table of passwords"])
