-- Both SQLite and PostgreSQL read this. Times are microseconds since 1970, and 0 is "not yet".
CREATE TABLE queue_runs (
    id       TEXT PRIMARY KEY,
    kind     TEXT NOT NULL,
    state    TEXT NOT NULL,
    created  BIGINT NOT NULL,
    started  BIGINT NOT NULL,
    finished BIGINT NOT NULL,
    status   TEXT NOT NULL,
    accepted BOOLEAN NOT NULL,
    error    TEXT NOT NULL,
    field    TEXT NOT NULL,
    spec     BYTEA,            -- while it waits for approval
    approved BOOLEAN NOT NULL, -- the last answer
    job      BIGINT NOT NULL,  -- the one River job that may act on it
    worker   TEXT NOT NULL,
    crashes  BIGINT NOT NULL,
    on_trial BOOLEAN NOT NULL, -- it is the only suspect that its worker runs
    told     BIGINT NOT NULL,  -- how many messages of this job's are stored
    last_seq BIGINT NOT NULL,
    key_hash   TEXT,
    order_hash TEXT
);
CREATE UNIQUE INDEX queue_runs_by_key ON queue_runs (key_hash) WHERE key_hash IS NOT NULL;
CREATE INDEX queue_runs_by_state ON queue_runs (state, created, id);
CREATE INDEX queue_runs_by_age ON queue_runs (created, id);

CREATE TABLE queue_orders (
    run  TEXT PRIMARY KEY,
    body BYTEA NOT NULL
);

CREATE TABLE queue_events (
    run  TEXT NOT NULL,
    seq  BIGINT NOT NULL,
    kind TEXT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (run, seq)
);

CREATE TABLE queue_workers (
    id    TEXT PRIMARY KEY,
    slots BIGINT NOT NULL,
    seen  BIGINT NOT NULL -- by the database's clock
);
