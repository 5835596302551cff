-- Gives each shot its machine, and reads ratings as people type them. The table is made anew, since SQLite cannot
-- change a generated column.
ALTER TABLE shots RENAME TO earlier_shots;

CREATE TABLE shots (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The machine that last had it; null for a file that was only imported.
    machine TEXT,
    -- The machine's number and start time, as it wrote them.
    number INTEGER,
    raw_start INTEGER NOT NULL,
    -- Its place in time. The shots on one machine are in the order of their numbers, whatever its clock said.
    place INTEGER NOT NULL,
    -- On its machine, `number` means this shot and no other.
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
    -- The id in `profiles` of the one that it ran; null until that has been looked for.
    ran INTEGER,
    -- Its puck as JSON, and the file and the components that it was worked out from.
    fit TEXT,
    fitted_by TEXT,
    -- As JSON, what was last advised after it.
    advice TEXT,
    started INTEGER AS (coalesce(
        analysis ->> '$.details.started_at_unix_s', listing ->> 'started_at_unix_s',
        iif(listing = '{}' AND analysis = '{}' AND raw_start >= 1000000000, raw_start, NULL))) STORED,
    coffee TEXT AS (coalesce(
        extras ->> 'coffee', nullif(trim(note ->> 'beanType'), ''), joined_coffee,
        analysis ->> '$.details.coffee')) STORED,
    -- `4,5`, `4.5 / 5` and `4.5 stars` all become `4.5`.
    typed_rating TEXT AS (rtrim(replace(replace(replace(lower(coalesce(
        note ->> 'rating', listing ->> 'rating', analysis ->> '$.details.rating')),
        ' ', ''), ',', '.'), '/5', ''), 'star')) STORED,
    rating REAL AS (iif(
        typed_rating NOT GLOB '*[^0-9.]*' AND CAST(typed_rating AS REAL) BETWEEN 0.5 AND 5,
        CAST(typed_rating AS REAL), NULL)) STORED,
    kind TEXT AS (analysis ->> '$.run.kind') STORED,
    findings TEXT AS (analysis ->> 'findings') STORED,
    flawed INTEGER AS (coalesce(analysis ->> '$.details.incomplete', analysis ->> 'error' NOT NULL)) STORED
);

-- Version 1 did not tell machines apart. A shot that holds its number starts as the first machine's of its kind,
-- and passes to any other machine that turns out to have it. Only a Gaggiuino's files have `datapoints`.
INSERT INTO shots (
    key, machine, number, raw_start, place, holds_number, on_machine, notes_due, digest, made_by, profile,
    joined_coffee, joined_bag, listing, note, extras, analysis)
SELECT
    key,
    CASE
        WHEN NOT holds_number THEN NULL
        WHEN listing = '{}'
            AND (SELECT instr(bytes, CAST('"datapoints"' AS BLOB)) FROM files WHERE key = earlier_shots.key)
            THEN 'gaggiuino-1'
        ELSE 'gaggimate-1'
    END,
    number, raw_start, place, holds_number, on_machine, notes_due, digest, made_by, profile,
    joined_coffee, joined_bag, listing, note, extras, analysis
FROM earlier_shots;

-- No key is ever given out twice, not even that of a row that was merged into another.
DELETE FROM sqlite_sequence WHERE name = 'shots';
UPDATE sqlite_sequence SET name = 'shots' WHERE name = 'earlier_shots';
DROP TABLE earlier_shots;

UPDATE shots SET place = ordered.place
FROM (
    SELECT key, min(place) OVER (PARTITION BY machine ORDER BY number DESC) AS place FROM shots WHERE on_machine
) AS ordered
WHERE shots.key = ordered.key AND shots.place > ordered.place;

CREATE INDEX by_number ON shots (number, raw_start, machine, holds_number);
CREATE INDEX by_start ON shots (raw_start, machine);
CREATE INDEX by_digest ON shots (digest, machine);
CREATE INDEX by_maker ON shots (made_by);
CREATE INDEX by_coffee ON shots (coffee) WHERE coffee NOT NULL;
CREATE INDEX on_the_machine ON shots (machine, number, place, raw_start) WHERE on_machine;
CREATE INDEX without_profile ON shots (machine) WHERE ran IS NULL AND on_machine;
-- Holds all that a filter asks, so that no search reads the wide rows.
CREATE INDEX by_time ON shots (
    place, ifnull(number, 0), key, started, coffee, profile, rating, kind, findings, on_machine, machine);

-- An empty document stands for a profile that was gone when it was looked for.
CREATE TABLE profiles (id INTEGER PRIMARY KEY, document TEXT NOT NULL UNIQUE);

-- Numbers that a machine without an index has no shot for. The earlier ones may be another machine's.
DROP TABLE gaps;
CREATE TABLE gaps (machine TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (machine, number)) WITHOUT ROWID;

DELETE FROM state WHERE name = 'index';
