-- Windows of offsets, accounts, credit, second runs, parked units and the states of jobs.
-- All that was done so far is the operator's. Foreign keys are off while this runs, and are checked
-- at its end.

ALTER TABLE jobs ADD offset_first INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD offset_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD offsets_hit INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD factor_count INTEGER NOT NULL DEFAULT 0;
UPDATE jobs SET factor_count = (SELECT count(*) FROM findings WHERE list = 'factors' AND job = jobs.id);
ALTER TABLE jobs ADD units_reopened INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD work_checked REAL NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD checks_waiting INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD state TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'paused', 'cancelled'));
ALTER TABLE jobs ADD priority INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD forgiven INTEGER NOT NULL DEFAULT 0;
CREATE INDEX jobs_live ON jobs (priority DESC, id)
    WHERE state = 'active' AND (finished_at IS NULL OR checks_waiting);

CREATE TABLE new_units (
    job   INTEGER NOT NULL REFERENCES jobs,
    start BLOB NOT NULL,
    stop  BLOB NOT NULL CHECK (stop > start),
    state TEXT NOT NULL CHECK (state IN ('open', 'leased', 'done', 'skipped', 'parked')),
    lease INTEGER REFERENCES leases CHECK ((lease IS NOT NULL) = (state IN ('leased', 'done'))),
    PRIMARY KEY (job, start)
) STRICT, WITHOUT ROWID;
INSERT INTO new_units SELECT * FROM units;
DROP TABLE units;
ALTER TABLE new_units RENAME TO units;
CREATE INDEX units_open ON units (job, start) WHERE state = 'open';
CREATE INDEX units_pending ON units (job, start) WHERE state IN ('open', 'leased', 'parked');
CREATE INDEX units_parked ON units (job, start) WHERE state = 'parked';

CREATE TABLE accounts (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    token_hash  TEXT UNIQUE,
    most_leases INTEGER,
    units_done  INTEGER NOT NULL DEFAULT 0,
    sampled     INTEGER NOT NULL DEFAULT 0,
    strikes     INTEGER NOT NULL DEFAULT 0,
    quarantine  TEXT
) STRICT;
INSERT INTO accounts (id, name, units_done)
    SELECT 1, 'operator', coalesce(sum(units_done), 0) FROM workers;

CREATE TABLE new_workers (
    id         INTEGER PRIMARY KEY,
    account    INTEGER NOT NULL REFERENCES accounts,
    identity   TEXT NOT NULL,
    device     TEXT NOT NULL,
    name       TEXT NOT NULL,
    model      TEXT NOT NULL,
    seen_at    INTEGER NOT NULL,
    units_done INTEGER NOT NULL DEFAULT 0,
    seconds    REAL NOT NULL DEFAULT 0,
    strikes    INTEGER NOT NULL DEFAULT 0,
    quarantine TEXT,
    UNIQUE (account, identity, device)
) STRICT;
INSERT INTO new_workers
    SELECT id, 1, identity, device, name, model, seen_at, units_done, seconds, 0, NULL FROM workers;
DROP TABLE workers;
ALTER TABLE new_workers RENAME TO workers;

CREATE TABLE setups (
    id     INTEGER PRIMARY KEY,
    model  TEXT NOT NULL,
    driver TEXT NOT NULL,
    build  TEXT NOT NULL,
    UNIQUE (model, driver, build)
) STRICT;
INSERT INTO setups (model, driver, build)
    SELECT DISTINCT model, '', build
    FROM leases JOIN workers ON workers.id = worker JOIN sessions ON sessions.id = session;

CREATE TABLE new_leases (
    id         INTEGER PRIMARY KEY,
    key        TEXT NOT NULL UNIQUE,
    job        INTEGER NOT NULL REFERENCES jobs,
    start      BLOB NOT NULL,
    stop       BLOB NOT NULL,
    worker     INTEGER NOT NULL REFERENCES workers,
    session    INTEGER NOT NULL REFERENCES sessions,
    setup      INTEGER NOT NULL REFERENCES setups,
    repeats    INTEGER REFERENCES leases,
    leased_at  INTEGER NOT NULL,
    held       INTEGER NOT NULL CHECK (held IN (0, 1)),
    outcome    TEXT CHECK (outcome IN ('accepted', 'rejected', 'released', 'superseded', 'unproven')),
    reason     TEXT,
    failed     INTEGER NOT NULL DEFAULT 0,
    digest     TEXT,
    reached    BLOB,
    canary     TEXT,
    seconds    REAL,
    judged_at  INTEGER,
    work       REAL NOT NULL DEFAULT 0,
    withdrawn  TEXT,
    exhaustive INTEGER NOT NULL,
    tag_width  INTEGER NOT NULL,
    tags       BLOB NOT NULL,
    ringers    BLOB NOT NULL,
    hits       BLOB
) STRICT;
INSERT INTO new_leases
    SELECT l.id, l.key, job, start, stop, worker, session, setups.id, NULL, leased_at, held,
        outcome, reason, outcome IS 'rejected', digest, reached, l.canary, l.seconds, judged_at,
        iif(outcome IS 'accepted', span_work(spec, start, reached), 0), NULL,
        exhaustive, tag_width, tags, ringers, hits
    FROM leases AS l JOIN jobs ON jobs.id = job JOIN workers ON workers.id = worker
        JOIN sessions ON sessions.id = session
        JOIN setups ON (setups.model, driver, setups.build) = (workers.model, '', sessions.build);
DROP TABLE leases;
ALTER TABLE new_leases RENAME TO leases;
CREATE INDEX leases_held ON leases (worker) WHERE held;
CREATE INDEX leases_failed ON leases (job, stop) WHERE failed;
CREATE INDEX leases_repeating ON leases (repeats) WHERE repeats IS NOT NULL;
ALTER TABLE sessions DROP build;

CREATE TABLE credits (
    worker INTEGER NOT NULL REFERENCES workers,
    search TEXT NOT NULL,
    work   REAL NOT NULL,
    PRIMARY KEY (worker, search)
) STRICT, WITHOUT ROWID;
INSERT INTO credits
    SELECT worker, search, total(leases.work) FROM leases JOIN jobs ON jobs.id = job
    WHERE outcome = 'accepted' GROUP BY worker, search;

CREATE TABLE checks (
    job     INTEGER NOT NULL REFERENCES jobs,
    account INTEGER NOT NULL REFERENCES accounts,
    start   BLOB NOT NULL,
    stop    BLOB NOT NULL CHECK (stop > start),
    lease   INTEGER NOT NULL REFERENCES leases,
    PRIMARY KEY (job, account, start)
) STRICT, WITHOUT ROWID;
CREATE INDEX checks_by_lease ON checks (lease);
CREATE TRIGGER check_added AFTER INSERT ON checks BEGIN
    UPDATE jobs SET checks_waiting = checks_waiting + 1 WHERE id = new.job;
END;
CREATE TRIGGER check_removed AFTER DELETE ON checks BEGIN
    UPDATE jobs SET checks_waiting = checks_waiting - 1 WHERE id = old.job;
END;

CREATE TABLE offsets (
    job      INTEGER NOT NULL REFERENCES jobs,
    place    INTEGER NOT NULL,
    factors  INTEGER NOT NULL,
    smallest INTEGER NOT NULL REFERENCES findings,
    PRIMARY KEY (job, place)
) STRICT, WITHOUT ROWID;
