-- The ledger, version 1. The program runs this once, in one transaction, on an empty database.
--
-- A point on a job's line is a 24-byte BLOB: 8 bytes of row, then 16 of column, big-endian, so
-- that points sort as they should. Counts that can pass 2^63 are decimal TEXT. Times are Unix time,
-- and only ever shown: no deadline depends on them.

PRAGMA application_id = 1684633206; -- "divv"
PRAGMA user_version = 1;

CREATE TABLE jobs (
    id              INTEGER PRIMARY KEY,
    search          TEXT NOT NULL,
    spec            TEXT NOT NULL UNIQUE, -- canonical JSON, so adding a job again finds it
    title           TEXT NOT NULL,
    work            REAL NOT NULL,        -- what the whole line costs
    offset_first    INTEGER NOT NULL,     -- the job's window of offsets, if the count is not 0
    offset_count    INTEGER NOT NULL,
    added_at        INTEGER NOT NULL,
    finished_at     INTEGER,

    -- Running totals, so that status never has to add up the units.
    frontier        BLOB NOT NULL,        -- everything before this point is done or skipped
    work_done       REAL NOT NULL DEFAULT 0,
    canary          TEXT NOT NULL DEFAULT '0',
    units_done      INTEGER NOT NULL DEFAULT 0,
    units_rejected  INTEGER NOT NULL DEFAULT 0,
    units_unchecked INTEGER NOT NULL DEFAULT 0, -- done, but no ringer could be drawn in them
    ringers_found   INTEGER NOT NULL DEFAULT 0,
    factor_count    INTEGER NOT NULL DEFAULT 0,
    offsets_hit     INTEGER NOT NULL DEFAULT 0  -- its rows in `offsets`
) STRICT;

-- A job's units tile its line, with no gap and no overlap. A new job is one open unit; a lease cuts
-- off the front of it, and open neighbours are joined again.
CREATE TABLE units (
    job   INTEGER NOT NULL REFERENCES jobs,
    start BLOB NOT NULL,
    stop  BLOB NOT NULL CHECK (stop > start),
    state TEXT NOT NULL CHECK (state IN ('open', 'leased', 'done', 'skipped')),
    lease INTEGER REFERENCES leases CHECK ((lease IS NOT NULL) = (state IN ('leased', 'done'))),
    PRIMARY KEY (job, start)
) STRICT, WITHOUT ROWID;
CREATE INDEX units_open ON units (job, start) WHERE state = 'open';
CREATE INDEX units_pending ON units (job, start) WHERE state IN ('open', 'leased');

-- One device of one state folder.
CREATE TABLE workers (
    id         INTEGER PRIMARY KEY,
    identity   TEXT NOT NULL,
    device     TEXT NOT NULL,
    name       TEXT NOT NULL,
    model      TEXT NOT NULL,
    seen_at    INTEGER NOT NULL, -- to the minute, so that an idle worker costs few writes
    units_done INTEGER NOT NULL DEFAULT 0,
    seconds    REAL NOT NULL DEFAULT 0, -- that it says it spent on them
    UNIQUE (identity, device)
) STRICT;

-- One start of a worker's process.
CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY,
    key        TEXT NOT NULL UNIQUE,
    build      TEXT NOT NULL,
    started_at INTEGER NOT NULL
) STRICT;

-- Every lease that was ever given, and the result that came back for it. A list of hits is a BLOB
-- of 32 bytes each: a point, then the value, big-endian.
CREATE TABLE leases (
    id         INTEGER PRIMARY KEY,
    key        TEXT NOT NULL UNIQUE, -- random, so an old key never names a new lease
    job        INTEGER NOT NULL REFERENCES jobs,
    start      BLOB NOT NULL,
    stop       BLOB NOT NULL,
    worker     INTEGER NOT NULL REFERENCES workers,
    session    INTEGER NOT NULL REFERENCES sessions,
    leased_at  INTEGER NOT NULL,
    held       INTEGER NOT NULL CHECK (held IN (0, 1)),
    tag_width  INTEGER NOT NULL,
    tags       BLOB NOT NULL,        -- 16 values of 8 bytes, big-endian
    ringers    BLOB NOT NULL,        -- secret
    exhaustive INTEGER NOT NULL,     -- the ringers include every divisor in the span

    outcome    TEXT CHECK (outcome IN ('accepted', 'rejected', 'released', 'superseded', 'unproven')),
    reason     TEXT,
    digest     TEXT,                 -- of the result, to tell a repeat from a change
    reached    BLOB,
    canary     TEXT,
    hits       BLOB,
    seconds    REAL,
    judged_at  INTEGER
) STRICT;
CREATE INDEX leases_held ON leases (worker) WHERE held;

CREATE TABLE findings (
    id       INTEGER PRIMARY KEY,
    job      INTEGER NOT NULL REFERENCES jobs,
    point    BLOB NOT NULL,
    list     TEXT NOT NULL,    -- 'factors', 'other_factors' or 'primes'
    entry    TEXT NOT NULL,    -- JSON, as it appears in that list
    ends_row INTEGER NOT NULL, -- the rest of its row is skipped
    found_at INTEGER NOT NULL,
    UNIQUE (job, point, entry)
) STRICT;
CREATE INDEX findings_by_list ON findings (list, job);
CREATE INDEX findings_that_end ON findings (job, point) WHERE ends_row;

-- The offsets of a window that have a factor. The others, of which there may be 10^18, have no row.
CREATE TABLE offsets (
    job      INTEGER NOT NULL REFERENCES jobs,
    place    INTEGER NOT NULL, -- in the window, from 1
    factors  INTEGER NOT NULL,
    smallest INTEGER NOT NULL REFERENCES findings,
    PRIMARY KEY (job, place)
) STRICT, WITHOUT ROWID;
