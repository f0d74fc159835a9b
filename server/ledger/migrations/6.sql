-- Adds invites, credit in GHz-days with finds, and the times and causes of workers' troubles.

CREATE TABLE invites (
    id          INTEGER PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    uses        INTEGER NOT NULL,
    used        INTEGER NOT NULL DEFAULT 0,
    made_at     INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL,
    is_revoked  INTEGER NOT NULL DEFAULT 0,
    quarantines INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE askers (
    invite   INTEGER PRIMARY KEY,
    asked_at INTEGER NOT NULL
) STRICT;
CREATE INDEX askers_by_time ON askers (asked_at);
INSERT INTO askers SELECT 0, seen_at FROM workers ORDER BY seen_at DESC LIMIT 1;

ALTER TABLE accounts ADD COLUMN name_key TEXT NOT NULL DEFAULT '';
ALTER TABLE accounts ADD COLUMN invite INTEGER REFERENCES invites;
ALTER TABLE accounts ADD COLUMN quarantined_at INTEGER;
ALTER TABLE accounts ADD COLUMN revoked_at INTEGER;
UPDATE accounts SET name_key = folded(name);
CREATE INDEX accounts_by_key ON accounts (name_key);
CREATE INDEX accounts_by_invite ON accounts (invite);

ALTER TABLE workers ADD COLUMN quarantined_at INTEGER;
ALTER TABLE workers ADD COLUMN failure TEXT;
ALTER TABLE workers ADD COLUMN lost_at INTEGER;
UPDATE workers SET failure = last.reason, quarantined_at = iif(quarantine IS NULL, NULL, last.judged_at)
FROM (SELECT worker, reason, judged_at, max(id) FROM leases WHERE failed GROUP BY worker) AS last
WHERE last.worker = workers.id;

-- No account has an invite yet, so each owner is its account.
CREATE TABLE old_checks AS SELECT * FROM checks;
DROP TABLE checks;
ALTER TABLE jobs RENAME COLUMN check_account TO check_owner;
CREATE TABLE checks (
    job   INTEGER NOT NULL REFERENCES jobs,
    owner INTEGER NOT NULL,
    start BLOB NOT NULL,
    lease INTEGER NOT NULL REFERENCES leases,
    stop  BLOB NOT NULL CHECK (stop > start),
    PRIMARY KEY (job, owner, start, lease)
) STRICT, WITHOUT ROWID;
CREATE INDEX checks_by_lease ON checks (lease);
INSERT INTO checks SELECT * FROM old_checks;
DROP TABLE old_checks;
CREATE TRIGGER check_added AFTER INSERT ON checks BEGIN
    UPDATE jobs SET checks_waiting = checks_waiting + 1,
        check_owner = (SELECT iif(low = high, low, iif(low >> 32 = high >> 32, low >> 32 << 32, 0)) FROM
            (SELECT (SELECT min(owner) FROM checks WHERE job = new.job) AS low,
                    (SELECT max(owner) FROM checks WHERE job = new.job) AS high))
    WHERE id = new.job;
END;
CREATE TRIGGER check_removed AFTER DELETE ON checks BEGIN
    UPDATE jobs SET checks_waiting = checks_waiting - 1,
        check_owner = (SELECT iif(low = high, low, iif(low >> 32 = high >> 32, low >> 32 << 32, 0)) FROM
            (SELECT (SELECT min(owner) FROM checks WHERE job = old.job) AS low,
                    (SELECT max(owner) FROM checks WHERE job = old.job) AS high))
    WHERE id = old.job;
END;

ALTER TABLE jobs ADD COLUMN work_checked_by_link REAL NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN ghz_days_per_work REAL NOT NULL DEFAULT 0;
UPDATE jobs SET ghz_days_per_work = job_ghz_days_per_work(search, spec);

ALTER TABLE credits ADD COLUMN ghz_days REAL NOT NULL DEFAULT 0;
ALTER TABLE credits ADD COLUMN finds INTEGER NOT NULL DEFAULT 0;
CREATE TABLE recent_credits (
    day      INTEGER NOT NULL,
    account  INTEGER NOT NULL REFERENCES accounts,
    search   TEXT NOT NULL,
    work     REAL NOT NULL,
    ghz_days REAL NOT NULL,
    finds    INTEGER NOT NULL,
    PRIMARY KEY (day, account, search)
) STRICT, WITHOUT ROWID;
CREATE VIEW credit_changes (worker, search, earned_at, work, ghz_days, finds) AS SELECT 0, '', 0, 0, 0, 0 LIMIT 0;
CREATE TRIGGER credit_changed INSTEAD OF INSERT ON credit_changes WHEN new.worker NOT NULL BEGIN
    INSERT INTO credits VALUES (new.worker, new.search, new.work, new.ghz_days, new.finds)
    ON CONFLICT DO UPDATE SET work = max(work + excluded.work, 0),
        ghz_days = max(ghz_days + excluded.ghz_days, 0), finds = finds + excluded.finds;
    INSERT INTO recent_credits
    SELECT new.earned_at / 86400, account, new.search, new.work, new.ghz_days, new.finds
    FROM workers WHERE id = new.worker
    ON CONFLICT DO UPDATE SET work = max(work + excluded.work, 0),
        ghz_days = max(ghz_days + excluded.ghz_days, 0), finds = finds + excluded.finds;
END;

-- The credit is counted afresh, a day at a time. The days before the last week go with the next result.
DELETE FROM credits;
INSERT INTO credit_changes
SELECT worker, search, coalesce(judged_at, leased_at), total(l.work), total(l.work * ghz_days_per_work), 0
FROM leases AS l JOIN jobs ON jobs.id = job WHERE outcome IS 'accepted' AND withdrawn IS NULL
GROUP BY worker, search, judged_at / 86400;
INSERT INTO credit_changes
SELECT worker, (SELECT search FROM jobs WHERE series = factors.series), found_at, 0, 0, count(*)
FROM factors WHERE NOT is_imported GROUP BY worker, series, found_at / 86400;
INSERT INTO credit_changes
SELECT worker, search, found_at, 0, 0, 1 FROM findings JOIN jobs ON jobs.id = job
WHERE findings.list GLOB '*primes';
CREATE TRIGGER factor_credited AFTER INSERT ON factors WHEN NOT new.is_imported BEGIN
    INSERT INTO credit_changes SELECT new.worker, search, new.found_at, 0, 0, 1 FROM jobs
    WHERE series = new.series LIMIT 1;
END;
CREATE TRIGGER factor_uncredited AFTER DELETE ON factors WHEN NOT old.is_imported BEGIN
    INSERT INTO credit_changes SELECT old.worker, search, old.found_at, 0, 0, -1 FROM jobs
    WHERE series = old.series LIMIT 1;
END;
CREATE TRIGGER prime_credited AFTER INSERT ON findings WHEN new.list GLOB '*primes' BEGIN
    INSERT INTO credit_changes SELECT new.worker, search, new.found_at, 0, 0, 1 FROM jobs
    WHERE id = new.job;
END;
CREATE TRIGGER prime_uncredited AFTER DELETE ON findings WHEN old.list GLOB '*primes' BEGIN
    INSERT INTO credit_changes SELECT old.worker, search, old.found_at, 0, 0, -1 FROM jobs
    WHERE id = old.job;
END;
CREATE INDEX findings_by_worker ON findings (worker) WHERE NOT is_repeat;

ALTER TABLE history ADD COLUMN began_at INTEGER;
ALTER TABLE history ADD COLUMN ended_at INTEGER;
DROP TRIGGER work_accepted;
CREATE TRIGGER work_accepted AFTER UPDATE OF judged_at ON leases WHEN new.outcome = 'accepted' BEGIN
    INSERT INTO history SELECT new.judged_at / 60 * 60, search, new.work, new.leased_at, new.judged_at
    FROM jobs WHERE id = new.job
    ON CONFLICT DO UPDATE SET work = work + excluded.work,
        began_at = min(began_at, excluded.began_at), ended_at = excluded.ended_at;
END;
CREATE TRIGGER work_failed AFTER UPDATE OF judged_at ON leases WHEN new.failed BEGIN
    UPDATE workers SET failure = new.reason WHERE id = new.worker;
END;
