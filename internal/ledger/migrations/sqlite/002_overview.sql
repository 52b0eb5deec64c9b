-- Running totals, and the words of each entry's subjects and files among the labels. Both follow from the leaves,
-- so the program fills them in for the entries that are there.

CREATE TABLE totals (
    position     INTEGER PRIMARY KEY, -- the rest sums the entries up to this one
    proven       INTEGER NOT NULL,
    verified     INTEGER NOT NULL,
    supported    INTEGER NOT NULL,
    failed       INTEGER NOT NULL,
    unresolved   INTEGER NOT NULL,
    not_run      INTEGER NOT NULL,
    accepted     INTEGER NOT NULL,
    milliseconds INTEGER NOT NULL,
    microdollars INTEGER NOT NULL,
    unpriced     INTEGER NOT NULL     -- runs whose cost is unknown
) STRICT;

CREATE INDEX entries_by_time ON entries (latest_start, position);
