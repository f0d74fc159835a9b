-- Adds what the ledger knows by the number: coverage, factors and their finders, and lists.

ALTER TABLE jobs ADD COLUMN series INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN first_number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN last_number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN list INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN work_reused REAL NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN offsets_known INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN is_relied_on INTEGER NOT NULL DEFAULT 0;
UPDATE jobs SET series = job_numbers(search, spec, 0), first_number = job_numbers(search, spec, 1),
    last_number = job_numbers(search, spec, 2);
DROP INDEX jobs_waiting;
CREATE INDEX jobs_waiting ON jobs (search, priority, check_account)
    WHERE (state = 'active' OR is_relied_on) AND checks_waiting;
CREATE INDEX jobs_by_number ON jobs (series, first_number, last_number);
CREATE INDEX jobs_with_lists ON jobs (series, first_number, last_number) WHERE list;
CREATE INDEX jobs_with_windows ON jobs (series, first_number, last_number) WHERE offset_count;

ALTER TABLE leases ADD COLUMN scan INTEGER NOT NULL DEFAULT 0;
CREATE INDEX leases_standing ON leases (job, scan, start)
    WHERE outcome IS 'accepted' AND withdrawn IS NULL AND repeats IS NULL;

-- These two tables are made anew, for a new state and a new key. Their triggers come after their rows.
CREATE TABLE old_units AS SELECT * FROM units;
DROP TABLE units;
CREATE TABLE units (
    job    INTEGER NOT NULL REFERENCES jobs,
    start  BLOB NOT NULL,
    stop   BLOB NOT NULL CHECK (stop > start),
    state  TEXT NOT NULL CHECK (state IN ('open', 'leased', 'done', 'skipped', 'parked', 'covered')),
    lease  INTEGER REFERENCES leases CHECK ((lease IS NOT NULL) = (state IN ('leased', 'done'))),
    level  INTEGER NOT NULL DEFAULT 0,
    canary TEXT CHECK ((canary IS NOT NULL) = (state = 'covered')),
    reused REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (job, start)
) STRICT, WITHOUT ROWID;
CREATE INDEX units_open ON units (job, level, start) WHERE state = 'open';
CREATE INDEX units_pending ON units (job, start) WHERE state IN ('open', 'leased', 'parked');
CREATE INDEX units_parked ON units (job, start) WHERE state = 'parked';
INSERT INTO units (job, start, stop, state, lease) SELECT * FROM old_units;
DROP TABLE old_units;
CREATE TRIGGER unit_added AFTER INSERT ON units BEGIN
    UPDATE jobs SET has_open = NOT has_open WHERE id = new.job AND has_open !=
        EXISTS (SELECT 1 FROM units INDEXED BY units_open WHERE state = 'open' AND job = new.job);
END;
CREATE TRIGGER unit_removed AFTER DELETE ON units WHEN old.state = 'open' BEGIN
    UPDATE jobs SET has_open = 0 WHERE id = old.job AND NOT
        EXISTS (SELECT 1 FROM units INDEXED BY units_open WHERE state = 'open' AND job = old.job);
END;

CREATE TABLE old_checks AS SELECT * FROM checks;
DROP TABLE checks;
CREATE TABLE checks (
    job     INTEGER NOT NULL REFERENCES jobs,
    account INTEGER NOT NULL REFERENCES accounts,
    start   BLOB NOT NULL,
    lease   INTEGER NOT NULL REFERENCES leases,
    stop    BLOB NOT NULL CHECK (stop > start),
    PRIMARY KEY (job, account, start, lease)
) STRICT, WITHOUT ROWID;
CREATE INDEX checks_by_lease ON checks (lease);
INSERT INTO checks (job, account, start, stop, lease) SELECT * FROM old_checks;
DROP TABLE old_checks;
CREATE TRIGGER check_added AFTER INSERT ON checks BEGIN
    UPDATE jobs SET checks_waiting = checks_waiting + 1,
        check_account = iif(checks_waiting AND check_account != new.account, 0, new.account)
    WHERE id = new.job;
END;
CREATE TRIGGER check_removed AFTER DELETE ON checks BEGIN
    UPDATE jobs SET checks_waiting = checks_waiting - 1,
        check_account = coalesce((SELECT max(account) FROM checks WHERE job = old.job), 0) *
            ((SELECT max(account) FROM checks WHERE job = old.job) IS
             (SELECT min(account) FROM checks WHERE job = old.job))
    WHERE id = old.job;
END;

CREATE INDEX offsets_by_smallest ON offsets (smallest);

CREATE TABLE scans (
    id     INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    spec   TEXT NOT NULL
) STRICT;

CREATE TABLE coverage (
    series       INTEGER NOT NULL,
    class        INTEGER NOT NULL,
    start        BLOB NOT NULL,
    job          INTEGER NOT NULL REFERENCES jobs,
    scan         INTEGER NOT NULL,
    stop         BLOB NOT NULL,
    first_number INTEGER NOT NULL,
    last_number  INTEGER NOT NULL,
    PRIMARY KEY (series, class, start, job, scan)
) STRICT, WITHOUT ROWID;
CREATE INDEX coverage_by_scan ON coverage (job, scan, start);

CREATE TABLE reliances (
    lease   INTEGER NOT NULL REFERENCES leases,
    job     INTEGER NOT NULL REFERENCES jobs,
    start   BLOB NOT NULL,
    is_lost INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (lease, job)
) STRICT, WITHOUT ROWID;
CREATE INDEX reliances_by_job ON reliances (job, start);
CREATE INDEX reliances_lost ON reliances (lease) WHERE is_lost;

CREATE TABLE donor_jobs (
    donor INTEGER NOT NULL REFERENCES jobs,
    job   INTEGER NOT NULL REFERENCES jobs,
    PRIMARY KEY (donor, job)
) STRICT, WITHOUT ROWID;
CREATE INDEX donor_jobs_by_job ON donor_jobs (job);
CREATE TRIGGER reliance_added AFTER INSERT ON reliances BEGIN
    INSERT OR IGNORE INTO donor_jobs SELECT job, new.job FROM leases WHERE id = new.lease AND job != new.job;
END;
CREATE TRIGGER donor_added AFTER INSERT ON donor_jobs BEGIN
    UPDATE jobs SET is_relied_on = 1 WHERE id = new.donor;
END;
CREATE TRIGGER job_state_changed AFTER UPDATE OF state ON jobs WHEN new.state != old.state BEGIN
    UPDATE jobs SET is_relied_on = EXISTS (SELECT 1 FROM donor_jobs JOIN jobs AS j ON j.id = job
                                           WHERE donor = jobs.id AND j.state = 'active')
    WHERE id IN (SELECT donor FROM donor_jobs WHERE job = new.id);
END;

CREATE TABLE factors (
    id          INTEGER PRIMARY KEY,
    series      INTEGER NOT NULL,
    number      INTEGER NOT NULL,
    factor      TEXT NOT NULL,
    worker      INTEGER REFERENCES workers,
    found_at    INTEGER,
    is_imported INTEGER NOT NULL DEFAULT 0,
    listed      INTEGER NOT NULL DEFAULT 0,
    UNIQUE (series, number, factor)
) STRICT;

CREATE TABLE distinct_factors (count INTEGER NOT NULL) STRICT;
INSERT INTO distinct_factors VALUES (0);

CREATE TABLE listed (
    list   INTEGER NOT NULL,
    number INTEGER NOT NULL,
    bits   INTEGER NOT NULL,
    PRIMARY KEY (list, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE levels (
    job     INTEGER NOT NULL REFERENCES jobs,
    bits    INTEGER NOT NULL,
    numbers INTEGER NOT NULL,
    PRIMARY KEY (job, bits)
) STRICT, WITHOUT ROWID;

-- Each run of done units without a gap is one row.
INSERT INTO coverage
SELECT series, span_class(min(start), max(stop)), min(start), job, 0, max(stop), first_number, last_number
FROM (SELECT job, start, stop, sum(is_first) OVER (PARTITION BY job ORDER BY start) AS run
      FROM (SELECT job, start, stop, start IS NOT lag(stop) OVER (PARTITION BY job ORDER BY start) AS is_first
            FROM units WHERE state = 'done'))
JOIN jobs ON id = job WHERE series GROUP BY job, run;

-- A finding was stored in the second in which its result was judged.
ALTER TABLE findings ADD COLUMN worker INTEGER REFERENCES workers;
ALTER TABLE findings ADD COLUMN factor INTEGER;
ALTER TABLE findings ADD COLUMN is_repeat INTEGER NOT NULL DEFAULT 0;
CREATE INDEX leases_by_time ON leases (job, judged_at, start);
UPDATE findings SET worker = coalesce(
    (SELECT worker FROM leases INDEXED BY leases_by_time WHERE job = findings.job AND judged_at = found_at
     AND start <= point AND stop > point ORDER BY outcome = 'accepted' DESC, id),
    (SELECT worker FROM leases WHERE id = (SELECT iif(state = 'done', lease, NULL) FROM units
     WHERE job = findings.job AND start <= point ORDER BY start DESC LIMIT 1)));
DROP INDEX leases_by_time;

CREATE TABLE old_factors AS
SELECT f.id, series, finding_number(spec, point, entry) AS number, json_extract(entry, '$.factor') AS factor,
    worker, found_at, f.list = 'factors' AS is_listed
FROM jobs CROSS JOIN findings AS f ON f.job = jobs.id
WHERE series AND f.list IN ('factors', 'other_factors') AND json_extract(entry, '$.composite') IS NULL;
INSERT INTO factors (id, series, number, factor, worker, found_at, listed)
SELECT min(id), series, number, factor, worker, found_at, sum(is_listed) FROM old_factors
GROUP BY series, number, factor;
UPDATE findings SET factor = n.id, is_repeat = n.id != findings.id AND n.listed > 1
FROM old_factors AS o, factors AS n
WHERE o.id = findings.id AND (n.series, n.number, n.factor) = (o.series, o.number, o.factor);
DROP TABLE old_factors;
UPDATE distinct_factors SET count = (SELECT count(*) FROM factors WHERE listed);
UPDATE jobs SET offsets_known = (SELECT count(DISTINCT number) FROM factors
    WHERE series = jobs.series AND number BETWEEN first_number AND last_number) WHERE offset_count;

CREATE TRIGGER finding_added AFTER INSERT ON findings WHEN new.list = 'factors' BEGIN
    UPDATE factors SET listed = listed + 1 WHERE id = new.factor;
END;
CREATE TRIGGER finding_moved AFTER UPDATE OF list ON findings BEGIN
    UPDATE factors SET listed = listed + (new.list = 'factors') - (old.list = 'factors') WHERE id = new.factor;
END;
CREATE TRIGGER finding_removed AFTER DELETE ON findings WHEN old.list = 'factors' BEGIN
    UPDATE factors SET listed = listed - 1 WHERE id = old.factor;
    DELETE FROM factors WHERE id = old.factor AND NOT listed AND NOT is_imported;
END;
CREATE TRIGGER factor_listed AFTER UPDATE OF listed ON factors WHEN (new.listed > 0) != (old.listed > 0) BEGIN
    UPDATE distinct_factors SET count = count + new.listed - old.listed;
END;
CREATE TRIGGER number_factored AFTER INSERT ON factors WHEN NOT EXISTS
    (SELECT 1 FROM factors WHERE series = new.series AND number = new.number AND id != new.id) BEGIN
    UPDATE jobs SET offsets_known = offsets_known + 1 WHERE id IN
        (SELECT id FROM jobs INDEXED BY jobs_with_windows WHERE offset_count AND series = new.series
         AND first_number <= new.number AND last_number >= new.number);
END;
