-- The tables of sqlite/001_log.sql. What a user names is BYTEA, since TEXT cannot hold NUL, and nothing sorts by a locale.

CREATE TABLE entries (
    position     BIGINT PRIMARY KEY,
    id           TEXT COLLATE "C" NOT NULL UNIQUE,
    latest_start BIGINT NOT NULL,
    hashes       BYTEA NOT NULL,
    signer       TEXT COLLATE "C" NOT NULL,
    checkpoint   TEXT COLLATE "C" NOT NULL,
    leaf         BYTEA NOT NULL
);

CREATE TABLE sources (
    sha256   TEXT COLLATE "C" PRIMARY KEY,
    position BIGINT NOT NULL,
    content  BYTEA NOT NULL
);

CREATE TABLE labels (
    label    BYTEA NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (label, position)
);

CREATE TABLE counterexamples (
    file      BYTEA NOT NULL,
    statement BYTEA NOT NULL,
    sha256    TEXT COLLATE "C" NOT NULL,
    position  BIGINT NOT NULL,
    arguments BYTEA NOT NULL,
    PRIMARY KEY (file, statement, sha256)
);

-- Every row meets the condition. It keeps a planner that has no statistics from scanning this index for one digest.
CREATE INDEX counterexamples_by_age ON counterexamples (file, statement, position, sha256) WHERE position > 0;
