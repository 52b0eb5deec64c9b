-- Everything here is an entry's leaf, follows from the leaves, or signs them; `ledger verify` checks it all.

CREATE TABLE entries (
    position     INTEGER PRIMARY KEY, -- from 1
    id           TEXT NOT NULL UNIQUE,
    latest_start INTEGER NOT NULL,    -- of the runs up to this one, in Unix seconds
    hashes       BLOB NOT NULL,       -- of the leaf and of each subtree that it completes
    signer       TEXT NOT NULL,
    checkpoint   TEXT NOT NULL,       -- of the log up to this entry
    leaf         BLOB NOT NULL
) STRICT;

CREATE TABLE sources (
    sha256   TEXT PRIMARY KEY,
    position INTEGER NOT NULL, -- of the first entry that judged it
    content  BLOB NOT NULL
) STRICT;

CREATE TABLE labels (
    label    TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (label, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE counterexamples (
    file      TEXT NOT NULL,    -- a role and a path
    statement TEXT NOT NULL,
    sha256    TEXT NOT NULL,    -- of the arguments
    position  INTEGER NOT NULL, -- of the last entry that found it
    arguments BLOB NOT NULL,
    PRIMARY KEY (file, statement, sha256)
) STRICT;

CREATE INDEX counterexamples_by_age ON counterexamples (file, statement, position, sha256);
