-- What sqlite/002_overview.sql adds.

CREATE TABLE totals (
    position     BIGINT PRIMARY KEY,
    proven       BIGINT NOT NULL,
    verified     BIGINT NOT NULL,
    supported    BIGINT NOT NULL,
    failed       BIGINT NOT NULL,
    unresolved   BIGINT NOT NULL,
    not_run      BIGINT NOT NULL,
    accepted     BIGINT NOT NULL,
    milliseconds BIGINT NOT NULL,
    microdollars BIGINT NOT NULL,
    unpriced     BIGINT NOT NULL
);

CREATE INDEX entries_by_time ON entries (latest_start, position);
