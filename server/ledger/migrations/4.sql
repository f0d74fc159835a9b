-- Adds the standing of each source of results, and what finds a lease quickly among many jobs.

ALTER TABLE jobs ADD COLUMN has_open INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN check_account INTEGER NOT NULL DEFAULT 0;
UPDATE jobs SET has_open = EXISTS (SELECT 1 FROM units WHERE state = 'open' AND job = jobs.id),
    check_account = (SELECT iif(min(account) = max(account), min(account), 0) FROM checks
                     WHERE job = jobs.id);
DROP INDEX jobs_live;
DROP TRIGGER check_added;
DROP TRIGGER check_removed;
CREATE INDEX jobs_open ON jobs (search, priority DESC, id) WHERE state = 'active' AND has_open;
CREATE INDEX jobs_waiting ON jobs (search, priority, check_account)
    WHERE state = 'active' AND checks_waiting;
CREATE TRIGGER unit_added AFTER INSERT ON units BEGIN
    UPDATE jobs SET has_open = NOT has_open WHERE id = new.job AND has_open !=
        EXISTS (SELECT 1 FROM units INDEXED BY units_open WHERE state = 'open' AND job = new.job);
END;
CREATE TRIGGER unit_removed AFTER DELETE ON units WHEN old.state = 'open' BEGIN
    UPDATE jobs SET has_open = 0 WHERE id = old.job AND NOT
        EXISTS (SELECT 1 FROM units INDEXED BY units_open WHERE state = 'open' AND job = old.job);
END;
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

CREATE TABLE standings (
    account     INTEGER NOT NULL REFERENCES accounts,
    worker      INTEGER NOT NULL,
    search      TEXT NOT NULL,
    full_unit   REAL NOT NULL DEFAULT 0,
    sampled     REAL NOT NULL DEFAULT 0,
    dropped     REAL NOT NULL DEFAULT 0,
    shortfall   REAL NOT NULL DEFAULT 0,
    wrong       INTEGER NOT NULL DEFAULT 0,
    clean       REAL NOT NULL DEFAULT 0,
    next_sound  INTEGER NOT NULL,
    sound_until INTEGER NOT NULL,
    PRIMARY KEY (account, worker, search)
) STRICT, WITHOUT ROWID;

CREATE TABLE recalls (
    id      INTEGER PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts,
    worker  INTEGER NOT NULL,
    search  TEXT NOT NULL,
    reopens INTEGER NOT NULL,
    reached INTEGER NOT NULL,
    last    INTEGER NOT NULL
) STRICT;

CREATE TABLE weak_prefixes (
    job   INTEGER NOT NULL REFERENCES jobs,
    lease INTEGER NOT NULL REFERENCES leases,
    PRIMARY KEY (job, lease)
) STRICT, WITHOUT ROWID;

-- None of the work so far has been shown to be sound. Its second runs count toward a newcomer's.
INSERT INTO standings (account, worker, search, full_unit, sampled, next_sound, sound_until)
SELECT account, iif(account = 1, worker, 0), search, max(l.work),
    total(l.work * (l.id IN (SELECT lease FROM checks UNION SELECT repeats FROM leases
                             WHERE repeats NOT NULL))),
    0, 0
FROM leases AS l JOIN workers ON workers.id = worker JOIN jobs ON jobs.id = job
WHERE outcome = 'accepted' GROUP BY 1, 2, 3;
ALTER TABLE accounts DROP COLUMN sampled;
