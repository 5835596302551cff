CREATE TABLE shots (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The machine's number and start time, as it wrote them.
    number INTEGER,
    raw_start INTEGER NOT NULL,
    -- Its place in time, even with an unset clock.
    place INTEGER NOT NULL,
    -- `number` means this shot, and no other.
    holds_number INTEGER NOT NULL DEFAULT 0,
    on_machine INTEGER NOT NULL DEFAULT 0,
    notes_due INTEGER NOT NULL DEFAULT 1,
    -- Of the file; null while there is none.
    digest BLOB,
    -- The hashes of the components behind `analysis`; empty when it is due, null with no file.
    made_by TEXT,
    -- Lower case: the id, a line break, the name.
    profile TEXT NOT NULL DEFAULT '',
    joined_coffee TEXT,
    joined_bag INTEGER,
    listing TEXT NOT NULL DEFAULT '{}',
    note TEXT NOT NULL DEFAULT '{}',
    extras TEXT NOT NULL DEFAULT '{}',
    analysis TEXT NOT NULL DEFAULT '{}',
    started INTEGER AS (coalesce(
        analysis ->> '$.details.started_at_unix_s', listing ->> 'started_at_unix_s',
        iif(listing = '{}' AND analysis = '{}' AND raw_start = place, nullif(raw_start, 0), NULL))) STORED,
    coffee TEXT AS (coalesce(
        extras ->> 'coffee', nullif(trim(note ->> 'beanType'), ''), joined_coffee, analysis ->> '$.details.coffee')) STORED,
    rating REAL AS (nullif(CAST(coalesce(
        note ->> 'rating', listing ->> 'rating', analysis ->> '$.details.rating') AS REAL), 0)) STORED,
    kind TEXT AS (analysis ->> '$.run.kind') STORED,
    findings TEXT AS (analysis ->> 'findings') STORED,
    flawed INTEGER AS (coalesce(analysis ->> '$.details.incomplete', analysis ->> 'error' NOT NULL)) STORED
);
CREATE INDEX by_number ON shots (number, raw_start);
CREATE INDEX by_digest ON shots (digest, number);
CREATE INDEX by_maker ON shots (made_by);
CREATE INDEX by_coffee ON shots (coffee) WHERE coffee NOT NULL;
CREATE INDEX on_the_machine ON shots (number, notes_due) WHERE on_machine;
-- Holds all that a filter asks, so that no search reads the wide rows.
CREATE INDEX by_time ON shots (
    place, ifnull(number, 0), key, started, coffee, profile, rating, kind, findings, on_machine);

CREATE TABLE files (key INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
-- Each row is the current bag from `since` on.
CREATE TABLE bags (since INTEGER NOT NULL, coffee TEXT NOT NULL, bag INTEGER NOT NULL);
-- Numbers that a machine without an index has no shot for.
CREATE TABLE gaps (number INTEGER PRIMARY KEY);
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
