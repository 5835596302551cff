CREATE TABLE machines (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    keeps_notes INTEGER NOT NULL,
    -- The machine that this one is taken to be, after a wipe.
    follows TEXT,
    -- When and where it last answered.
    seen INTEGER NOT NULL DEFAULT 0,
    last_host TEXT NOT NULL DEFAULT '',
    -- The id and label of the profile that was last saved on it.
    last_profile TEXT
) WITHOUT ROWID;

-- The machine that last answered at each address.
CREATE TABLE addresses (
    kind TEXT NOT NULL, host TEXT NOT NULL, machine TEXT NOT NULL, PRIMARY KEY (kind, host)
) WITHOUT ROWID;

-- The last shot that a machine was seen to hold under each number.
CREATE TABLE stamps (
    machine TEXT NOT NULL, number INTEGER NOT NULL, start INTEGER NOT NULL, length INTEGER NOT NULL,
    PRIMARY KEY (machine, number)
) WITHOUT ROWID;
