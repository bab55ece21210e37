-- Format 3 of the store. A change here needs a new format number and a migration.

CREATE TABLE state (
    revision INTEGER NOT NULL, -- counts writes, so that a reader can ask what changed
    last_page INTEGER NOT NULL,
    removed_at INTEGER -- the revision of a removal whose traces are not all erased yet
);
INSERT INTO state VALUES (0, 0, NULL);

-- The parts of the full-text index that may be trusted. Any other in its folder is litter.
CREATE TABLE segments (name TEXT PRIMARY KEY, checksum INTEGER NOT NULL);

-- An id is never reused, and a page gets a new one whenever anything that is searched changes.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    near TEXT NOT NULL, -- the key without scheme, www., last slash or anchor
    url TEXT,
    site TEXT,
    -- Of the copy that is shown:
    copy INTEGER NOT NULL,
    has_copy INTEGER NOT NULL, -- false for a bookmark
    record_id TEXT NOT NULL, -- JSON
    language TEXT,
    redirect TEXT, -- the near key of the address that it came from, if that is another
    fingerprint INTEGER NOT NULL, -- equal for pages that are shown as one hit
    -- The user's own:
    user_title TEXT,
    note TEXT,
    tags TEXT NOT NULL, -- JSON
    saved TEXT NOT NULL,
    dismissed TEXT NOT NULL DEFAULT '[]', -- JSON: hashes of what was edited out of those four
    dead INTEGER NOT NULL DEFAULT 0,
    characters INTEGER NOT NULL DEFAULT 0, -- of all its copies
    revision INTEGER NOT NULL, -- when it, its genres or its corrections last changed
    segment TEXT REFERENCES segments ON DELETE SET NULL
);
CREATE INDEX pages_by_near ON pages (near);
CREATE INDEX pages_by_redirect ON pages (redirect) WHERE redirect IS NOT NULL;
CREATE INDEX pages_by_fingerprint ON pages (fingerprint);
CREATE INDEX pages_by_site ON pages (site);
CREATE INDEX pages_by_revision ON pages (revision);
CREATE INDEX pages_by_segment ON pages (segment, characters);

-- The other addresses of a page into which format 2 merged several. Nothing is merged any more.
CREATE TABLE aliases (
    page INTEGER NOT NULL REFERENCES pages ON UPDATE CASCADE ON DELETE CASCADE,
    key TEXT NOT NULL,
    near TEXT NOT NULL,
    UNIQUE (page, key)
);
CREATE INDEX aliases_by_near ON aliases (near);

-- Every capture of every page. A bookmark has one row, which is not dated.
CREATE TABLE copies (
    id INTEGER PRIMARY KEY, -- that of its contents
    page INTEGER NOT NULL REFERENCES pages ON UPDATE CASCADE ON DELETE CASCADE,
    digest BLOB NOT NULL,
    captured TEXT NOT NULL,
    is_placeholder INTEGER NOT NULL, -- an empty shell or a sign-in wall
    is_redirected INTEGER NOT NULL, -- to another path
    characters INTEGER NOT NULL,
    UNIQUE (page, digest)
);

-- Both are zlib-compressed JSON: [title, main text, whole text], and the record's content.
-- Rows are only appended and emptied. Deleting or growing one would make SQLite move its
-- neighbours, which leaves stray copies of them that no later removal could reach.
-- A store of format 2 keeps its table through the migration.
CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, text BLOB, record BLOB);

-- What own genres judge a copy by. As in contents, rows are only appended and emptied.
CREATE TABLE profiles (copy INTEGER NOT NULL, version TEXT NOT NULL, profile BLOB);
CREATE UNIQUE INDEX profiles_by_copy ON profiles (copy, version);

CREATE TRIGGER empty_contents AFTER DELETE ON copies
BEGIN UPDATE contents SET text = NULL, record = NULL WHERE id = old.id; END;
CREATE TRIGGER empty_profiles AFTER DELETE ON copies
BEGIN UPDATE profiles SET profile = NULL WHERE copy = old.id; END;

-- Each model has its own tags, so processes with different models leave each other's alone.
CREATE TABLE taggings (
    page INTEGER NOT NULL REFERENCES pages ON UPDATE CASCADE ON DELETE CASCADE,
    model TEXT NOT NULL,
    tagging TEXT NOT NULL, -- JSON, without the page's id and url
    UNIQUE (page, model)
);

-- What a genre learns is not stored.
CREATE TABLE own_genres (name TEXT PRIMARY KEY, learns INTEGER NOT NULL);

-- The user's corrections of the model's genres, and answers on their own.
CREATE TABLE judgements (
    kind TEXT NOT NULL CHECK (kind IN ('page', 'site')),
    address TEXT NOT NULL, -- the key of a page, saved or not; or a site, perhaps with a path
    genre TEXT NOT NULL, -- that of an answer, and empty for a correction
    value TEXT NOT NULL, -- JSON: a correction's genres, or an answer's true or false
    date TEXT NOT NULL, -- empty if it was imported without one
    place TEXT NOT NULL, -- the page's near key, or the site without its path
    UNIQUE (address, kind, genre)
);
CREATE INDEX judgements_by_place ON judgements (place);

CREATE TABLE lenses (
    key TEXT PRIMARY KEY, -- the name, whatever its letter case
    name TEXT NOT NULL,
    show TEXT NOT NULL, -- JSON
    hide TEXT NOT NULL -- JSON
);

CREATE TABLE blocklists (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    origin TEXT NOT NULL UNIQUE, -- an address, a path, or upload:NAME
    updated TEXT NOT NULL,
    left_out TEXT NOT NULL -- JSON: the lines that were not understood
);

CREATE TABLE block_rules (
    key TEXT NOT NULL, -- its host and the start of its path, by which it is looked up
    list INTEGER NOT NULL, -- 0 for the user's own
    rule TEXT NOT NULL,
    PRIMARY KEY (key, list, rule)
) WITHOUT ROWID;
CREATE INDEX own_block_rules ON block_rules (rule) WHERE list = 0;

-- Segments that still hold the words of a page's earlier version, which removal must reach too.
CREATE TABLE superseded (
    key TEXT NOT NULL,
    segment TEXT NOT NULL REFERENCES segments ON DELETE CASCADE,
    PRIMARY KEY (key, segment)
);

-- Hashes of the addresses of removed pages, which an import does not bring back.
CREATE TABLE forgotten (hash TEXT PRIMARY KEY) WITHOUT ROWID;
