-- The ledger, version 6. The program runs this once, in one transaction, on an empty database.
-- server/ledger/migrations/N.sql brings a ledger to version N from the one before.
--
-- A point on a job's line is a 24-byte BLOB: 8 bytes of row, then 16 of column, big-endian, so
-- that points sort as they should. Counts that can pass 2^63 are decimal TEXT. Times are Unix time.
-- No lease's deadline depends on them.
--
-- A number is its series and its index there (searches/coverage.h). An index is stored less 2^63, so
-- that indices sort as they should.

PRAGMA application_id = 1684633206; -- "divv"
PRAGMA user_version = 6;

CREATE TABLE jobs (
    id              INTEGER PRIMARY KEY,
    search          TEXT NOT NULL,
    spec            TEXT NOT NULL UNIQUE, -- canonical JSON, so adding a job again finds it
    title           TEXT NOT NULL,
    work            REAL NOT NULL,        -- what the whole line costs
    offset_first    INTEGER NOT NULL DEFAULT 0, -- its window of offsets, if the count is not 0
    offset_count    INTEGER NOT NULL DEFAULT 0,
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
    offsets_hit     INTEGER NOT NULL DEFAULT 0, -- its rows in `offsets`
    units_reopened  INTEGER NOT NULL DEFAULT 0,
    work_checked    REAL NOT NULL DEFAULT 0,    -- done again by another account
    checks_waiting  INTEGER NOT NULL DEFAULT 0, -- its rows in `checks`

    state           TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'paused', 'cancelled')),
    priority        INTEGER NOT NULL DEFAULT 0,
    forgiven        INTEGER NOT NULL DEFAULT 0, -- failures up to this lease no longer park units

    -- Triggers keep these, so that a lease is found without walking jobs that have nothing to give.
    has_open        INTEGER NOT NULL DEFAULT 0,
    check_owner     INTEGER NOT NULL DEFAULT 0, -- the owner of all its rows in `checks`, or their link, or 0

    -- Its numbers. The series is 0 for a search whose jobs share no work.
    series          INTEGER NOT NULL DEFAULT 0,
    first_number    INTEGER NOT NULL DEFAULT 0,
    last_number     INTEGER NOT NULL DEFAULT 0,
    list            INTEGER NOT NULL DEFAULT 0, -- its rows in `listed`, if it is a list
    work_reused     REAL NOT NULL DEFAULT 0, -- the part of work_done that other jobs did
    offsets_known   INTEGER NOT NULL DEFAULT 0, -- the offsets of its window with a factor from any job
    is_relied_on    INTEGER NOT NULL DEFAULT 0, -- an active job rests on some of its results

    work_checked_by_link REAL NOT NULL DEFAULT 0, -- the part of work_checked whose two runs came by one link
    ghz_days_per_work    REAL NOT NULL DEFAULT 0  -- 0 where GIMPS's measure does not apply
) STRICT;
CREATE INDEX jobs_open ON jobs (search, priority DESC, id) WHERE state = 'active' AND has_open;
CREATE INDEX jobs_waiting ON jobs (search, priority, check_owner)
    WHERE (state = 'active' OR is_relied_on) AND checks_waiting;
CREATE INDEX jobs_by_number ON jobs (series, first_number, last_number);
CREATE INDEX jobs_with_lists ON jobs (series, first_number, last_number) WHERE list;
CREATE INDEX jobs_with_windows ON jobs (series, first_number, last_number) WHERE offset_count;

-- A job's units tile its line, with no gap and no overlap. A new job is one open unit; a lease cuts
-- off the front of it, and open neighbours are joined again. A done unit was searched by its lease. A
-- covered unit was searched by the results that its job has in `reliances`.
CREATE TABLE units (
    job    INTEGER NOT NULL REFERENCES jobs,
    start  BLOB NOT NULL,
    stop   BLOB NOT NULL CHECK (stop > start),
    state  TEXT NOT NULL CHECK (state IN ('open', 'leased', 'done', 'skipped', 'parked', 'covered')),
    lease  INTEGER REFERENCES leases CHECK ((lease IS NOT NULL) = (state IN ('leased', 'done'))),
    level  INTEGER NOT NULL DEFAULT 0, -- by level: nothing is left to scan in it below this one
    canary TEXT CHECK ((canary IS NOT NULL) = (state = 'covered')),
    reused REAL NOT NULL DEFAULT 0,    -- the work in a covered unit that other jobs did
    PRIMARY KEY (job, start)
) STRICT, WITHOUT ROWID;
CREATE INDEX units_open ON units (job, level, start) WHERE state = 'open';
CREATE INDEX units_pending ON units (job, start) WHERE state IN ('open', 'leased', 'parked');
CREATE INDEX units_parked ON units (job, start) WHERE state = 'parked';
CREATE TRIGGER unit_added AFTER INSERT ON units BEGIN
    UPDATE jobs SET has_open = NOT has_open WHERE id = new.job AND has_open !=
        EXISTS (SELECT 1 FROM units INDEXED BY units_open WHERE state = 'open' AND job = new.job);
END;
CREATE TRIGGER unit_removed AFTER DELETE ON units WHEN old.state = 'open' BEGIN
    UPDATE jobs SET has_open = 0 WHERE id = old.job AND NOT
        EXISTS (SELECT 1 FROM units INDEXED BY units_open WHERE state = 'open' AND job = old.job);
END;

-- The links by which strangers may make accounts.
CREATE TABLE invites (
    id          INTEGER PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    uses        INTEGER NOT NULL,
    used        INTEGER NOT NULL DEFAULT 0,
    made_at     INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL,
    is_revoked  INTEGER NOT NULL DEFAULT 0,
    quarantines INTEGER NOT NULL DEFAULT 0 -- its accounts that are in quarantine, or have a device that is
) STRICT;

-- When each link's accounts last asked for work, to the minute.
CREATE TABLE askers (
    invite   INTEGER PRIMARY KEY, -- 0 for the operator and all accounts that came from no link
    asked_at INTEGER NOT NULL
) STRICT;
CREATE INDEX askers_by_time ON askers (asked_at);

-- The operator, whose token is kept elsewhere, and the volunteers.
CREATE TABLE accounts (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    token_hash  TEXT UNIQUE,                -- NULL once it is revoked
    most_leases INTEGER,                    -- held at once; NULL for any number
    units_done  INTEGER NOT NULL DEFAULT 0,
    strikes     INTEGER NOT NULL DEFAULT 0, -- failures in a row
    quarantine  TEXT,                       -- the reason, while it gets no work
    name_key    TEXT NOT NULL DEFAULT '',   -- the name as it is compared (common/base/name.h)
    invite      INTEGER REFERENCES invites,
    quarantined_at INTEGER,
    revoked_at     INTEGER
) STRICT;
CREATE INDEX accounts_by_key ON accounts (name_key);
CREATE INDEX accounts_by_invite ON accounts (invite);
INSERT INTO accounts (id, name, name_key) VALUES (1, 'operator', 'operator');

-- One device of one state folder.
CREATE TABLE workers (
    id         INTEGER PRIMARY KEY,
    account    INTEGER NOT NULL REFERENCES accounts,
    identity   TEXT NOT NULL,
    device     TEXT NOT NULL,
    name       TEXT NOT NULL,
    model      TEXT NOT NULL,
    seen_at    INTEGER NOT NULL, -- to the minute, so that an idle worker costs few writes
    units_done INTEGER NOT NULL DEFAULT 0,
    seconds    REAL NOT NULL DEFAULT 0, -- that it says it spent on them
    strikes    INTEGER NOT NULL DEFAULT 0,
    quarantine TEXT,
    quarantined_at INTEGER,
    failure    TEXT,    -- why its last failed result failed
    lost_at    INTEGER, -- when it let a lease expire, unless it has called since
    UNIQUE (account, identity, device)
) STRICT;

-- The work of a device's results that stand, and its finds: the prime factors that it was the first
-- to bring, and the primes.
CREATE TABLE credits (
    worker   INTEGER NOT NULL REFERENCES workers,
    search   TEXT NOT NULL,
    work     REAL NOT NULL,
    ghz_days REAL NOT NULL DEFAULT 0,
    finds    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (worker, search)
) STRICT, WITHOUT ROWID;

-- The same for each account, on each day of the last week.
CREATE TABLE recent_credits (
    day      INTEGER NOT NULL, -- since 1970, in UTC
    account  INTEGER NOT NULL REFERENCES accounts,
    search   TEXT NOT NULL,
    work     REAL NOT NULL,
    ghz_days REAL NOT NULL,
    finds    INTEGER NOT NULL,
    PRIMARY KEY (day, account, search)
) STRICT, WITHOUT ROWID;

-- Credit is given and taken back by inserting a row here, which changes both tables.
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

-- What a result was computed with, as its worker tells it.
CREATE TABLE setups (
    id     INTEGER PRIMARY KEY,
    model  TEXT NOT NULL,
    driver TEXT NOT NULL,
    build  TEXT NOT NULL,
    UNIQUE (model, driver, build)
) STRICT;

-- One start of a worker's process.
CREATE TABLE sessions (
    id         INTEGER PRIMARY KEY,
    key        TEXT NOT NULL UNIQUE,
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
    setup      INTEGER NOT NULL REFERENCES setups,
    repeats    INTEGER REFERENCES leases, -- for a second run: the first
    leased_at  INTEGER NOT NULL,
    held       INTEGER NOT NULL CHECK (held IN (0, 1)),

    outcome    TEXT CHECK (outcome IN ('accepted', 'rejected', 'released', 'superseded', 'unproven')),
    reason     TEXT,
    failed     INTEGER NOT NULL DEFAULT 0, -- rejected, or its device broke down
    digest     TEXT,                       -- of the result, to tell a repeat from a change
    reached    BLOB,
    canary     TEXT,
    seconds    REAL,
    judged_at  INTEGER,
    work       REAL NOT NULL DEFAULT 0,    -- that it was credited with
    withdrawn  TEXT,                       -- why its result does not count, even if accepted

    -- The long columns come last, so that reading the others costs one page.
    exhaustive INTEGER NOT NULL,           -- the ringers include every divisor in the span
    tag_width  INTEGER NOT NULL,           -- 0 until the ringers are drawn
    tags       BLOB NOT NULL,              -- 16 values of 8 bytes, big-endian
    ringers    BLOB NOT NULL,              -- secret
    hits       BLOB,
    scan       INTEGER NOT NULL DEFAULT 0  -- its row in `scans`, or 0 for the job's own spec
) STRICT;
CREATE INDEX leases_standing ON leases (job, scan, start)
    WHERE outcome IS 'accepted' AND withdrawn IS NULL AND repeats IS NULL;
CREATE INDEX leases_held ON leases (worker) WHERE held;
CREATE INDEX leases_failed ON leases (job, stop) WHERE failed;
CREATE INDEX leases_doubted ON leases (job, stop) WHERE withdrawn = 'in doubt';
CREATE INDEX leases_repeating ON leases (repeats) WHERE repeats IS NOT NULL;

-- Parts of done units that wait for a second run by another account. Leases cut off their fronts.
-- The key's columns come first, or SQLite 3.40's integrity check takes the others for NULL.
-- The owner is the first run's account, plus 2^32 times that account's invite. So the rows that an
-- account may not take, its own or its link's, are one range of the key.
CREATE TABLE checks (
    job   INTEGER NOT NULL REFERENCES jobs,
    owner INTEGER NOT NULL,
    start BLOB NOT NULL,
    lease INTEGER NOT NULL REFERENCES leases, -- the first run
    stop  BLOB NOT NULL CHECK (stop > start),
    PRIMARY KEY (job, owner, start, lease)
) STRICT, WITHOUT ROWID;
CREATE INDEX checks_by_lease ON checks (lease);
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

-- How far a source of results is trusted in one search. A source is a volunteer with all its devices,
-- or one of the operator's devices. Everything is weighed by work, so that tiny units count for little.
CREATE TABLE standings (
    account     INTEGER NOT NULL REFERENCES accounts,
    worker      INTEGER NOT NULL,           -- 0 for a volunteer
    search      TEXT NOT NULL,
    full_unit   REAL NOT NULL DEFAULT 0,    -- the work of its largest unit
    sampled     REAL NOT NULL DEFAULT 0,    -- the work that was picked for second runs
    dropped     REAL NOT NULL DEFAULT 0,    -- the work that it leased and left, less what has lapsed
    shortfall   REAL NOT NULL DEFAULT 0,    -- the evidence that its chance matches are too few
    wrong       INTEGER NOT NULL DEFAULT 0, -- its wrong results that have not lapsed
    clean       REAL NOT NULL DEFAULT 0,    -- the work accepted since a wrong result or the last mark
    next_sound  INTEGER NOT NULL,           -- the lease at the last mark
    sound_until INTEGER NOT NULL,           -- its work up to this lease has been shown to be sound
    PRIMARY KEY (account, worker, search)
) STRICT, WITHOUT ROWID;

-- Orders to go back over a source's unconfirmed work, which are carried out a few leases at a time.
CREATE TABLE recalls (
    id      INTEGER PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts,
    worker  INTEGER NOT NULL, -- 0 for all of the account's devices
    search  TEXT NOT NULL,
    reopens INTEGER NOT NULL, -- the work is reopened, and not only run again
    reached INTEGER NOT NULL, -- the leases after this one, up to `last`, are still to be looked at
    last    INTEGER NOT NULL
) STRICT;

-- Done units that a volunteer ended early, and so hold fewer ringers than a whole unit. Each is
-- reopened unless a second run confirms it before its job would be complete.
CREATE TABLE weak_prefixes (
    job   INTEGER NOT NULL REFERENCES jobs,
    lease INTEGER NOT NULL REFERENCES leases,
    PRIMARY KEY (job, lease)
) STRICT, WITHOUT ROWID;

CREATE TABLE findings (
    id       INTEGER PRIMARY KEY,
    job      INTEGER NOT NULL REFERENCES jobs,
    point    BLOB NOT NULL,
    list     TEXT NOT NULL,    -- the list that its search puts it in, such as 'factors'
    entry    TEXT NOT NULL,    -- JSON, as it appears in that list
    ends_row INTEGER NOT NULL, -- the rest of its row is skipped
    found_at INTEGER NOT NULL,
    worker   INTEGER REFERENCES workers,  -- whose result first brought it, in any job
    factor   INTEGER,                     -- its row in `factors`, if it is a prime factor
    is_repeat INTEGER NOT NULL DEFAULT 0, -- another job or a list had that factor first
    UNIQUE (job, point, entry)
) STRICT;
CREATE INDEX findings_by_list ON findings (list, job);
CREATE INDEX findings_by_worker ON findings (worker) WHERE NOT is_repeat;
CREATE INDEX findings_that_end ON findings (job, point) WHERE ends_row;

-- The offsets of a window that have a factor. The others, of which there may be 10^18, have no row.
CREATE TABLE offsets (
    job      INTEGER NOT NULL REFERENCES jobs,
    place    INTEGER NOT NULL, -- in the window, from 1
    factors  INTEGER NOT NULL,
    smallest INTEGER NOT NULL REFERENCES findings,
    PRIMARY KEY (job, place)
) STRICT, WITHOUT ROWID;
CREATE INDEX offsets_by_smallest ON offsets (smallest);

-- What a worker is told to scan, where that is only a part of what its job has in the lease's span.
CREATE TABLE scans (
    id     INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    spec   TEXT NOT NULL
) STRICT;

-- What has been searched: the spans of the first runs that stand, joined where they have the same job
-- and scan. The audit holds this against `leases`. Three columns are copied from `jobs`.
CREATE TABLE coverage (
    series       INTEGER NOT NULL,
    class        INTEGER NOT NULL, -- the bits in the difference of its two ends' rows
    start        BLOB NOT NULL,
    job          INTEGER NOT NULL REFERENCES jobs,
    scan         INTEGER NOT NULL,
    stop         BLOB NOT NULL,
    first_number INTEGER NOT NULL,
    last_number  INTEGER NOT NULL,
    PRIMARY KEY (series, class, start, job, scan)
) STRICT, WITHOUT ROWID;
CREATE INDEX coverage_by_scan ON coverage (job, scan, start);

-- The results that a job rests on, apart from those of its done units.
CREATE TABLE reliances (
    lease   INTEGER NOT NULL REFERENCES leases,
    job     INTEGER NOT NULL REFERENCES jobs,
    start   BLOB NOT NULL,              -- of the result, on this job's line
    is_lost INTEGER NOT NULL DEFAULT 0, -- the result is withdrawn, and the job has yet to be reopened
    PRIMARY KEY (lease, job)
) STRICT, WITHOUT ROWID;
CREATE INDEX reliances_by_job ON reliances (job, start);
CREATE INDEX reliances_lost ON reliances (lease) WHERE is_lost;

-- The jobs whose results each job has relied on.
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

-- Each prime factor of a number, once, whichever jobs list it.
CREATE TABLE factors (
    id          INTEGER PRIMARY KEY,
    series      INTEGER NOT NULL,
    number      INTEGER NOT NULL,
    factor      TEXT NOT NULL,
    worker      INTEGER REFERENCES workers, -- whose result first brought it
    found_at    INTEGER,                    -- NULL until a result does
    is_imported INTEGER NOT NULL DEFAULT 0, -- a list brought it before any result did
    listed      INTEGER NOT NULL DEFAULT 0, -- how many jobs have it in their list of factors
    UNIQUE (series, number, factor)
) STRICT;

-- One row: how many factors are listed by any job.
CREATE TABLE distinct_factors (count INTEGER NOT NULL) STRICT;
INSERT INTO distinct_factors VALUES (0);

-- The numbers of each list, and the depths that it gives them. Those are believed, and never checked.
CREATE TABLE listed (
    list   INTEGER NOT NULL,
    number INTEGER NOT NULL,
    bits   INTEGER NOT NULL,
    PRIMARY KEY (list, number)
) STRICT, WITHOUT ROWID;

-- How many of a job's numbers have reached each bit level. 0 stands for those that a finding ended.
CREATE TABLE levels (
    job     INTEGER NOT NULL REFERENCES jobs,
    bits    INTEGER NOT NULL,
    numbers INTEGER NOT NULL,
    PRIMARY KEY (job, bits)
) STRICT, WITHOUT ROWID;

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
CREATE TRIGGER number_factored AFTER INSERT ON factors WHEN NOT EXISTS
    (SELECT 1 FROM factors WHERE series = new.series AND number = new.number AND id != new.id) BEGIN
    UPDATE jobs SET offsets_known = offsets_known + 1 WHERE id IN
        (SELECT id FROM jobs INDEXED BY jobs_with_windows WHERE offset_count AND series = new.series
         AND first_number <= new.number AND last_number >= new.number);
END;

-- Result lines for another project, as they were first written. A line is stored here, then appended
-- to the results file, and closed once its assignment has left the work file.
CREATE TABLE receipts (
    id    INTEGER PRIMARY KEY,
    row   INTEGER NOT NULL,
    job   INTEGER REFERENCES jobs, -- NULL if the work is in another coordinator's ledger
    basis INTEGER NOT NULL,        -- the newest lease that it rests on
    line  TEXT NOT NULL UNIQUE,
    step  TEXT NOT NULL CHECK (step IN ('stored', 'appended', 'closed'))
) STRICT;
CREATE INDEX receipts_by_row ON receipts (row);
CREATE INDEX receipts_open ON receipts (id) WHERE step != 'closed';

-- Leases that live without heartbeats. A deadline counts only the time that a coordinator runs, so
-- what is left of it is written here about once a minute.
CREATE TABLE offline_leases (
    lease        INTEGER PRIMARY KEY REFERENCES leases,
    work         REAL NOT NULL,
    seconds_left REAL NOT NULL
) STRICT;

-- What the operator lets a volunteer hold offline. One without a row may hold nothing.
CREATE TABLE allowances (
    account INTEGER PRIMARY KEY REFERENCES accounts,
    days    REAL NOT NULL,
    share   REAL NOT NULL -- of any one job's work
) STRICT;

-- The work that was accepted in each minute, for the dashboard. It stays if it is withdrawn later.
CREATE TABLE history (
    minute   INTEGER NOT NULL, -- its first second
    search   TEXT NOT NULL,
    work     REAL NOT NULL,
    began_at INTEGER,          -- when the first of that work was leased; NULL before version 6
    ended_at INTEGER,          -- when the last was accepted
    PRIMARY KEY (minute, search)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER work_accepted AFTER UPDATE OF judged_at ON leases WHEN new.outcome = 'accepted' BEGIN
    INSERT INTO history SELECT new.judged_at / 60 * 60, search, new.work, new.leased_at, new.judged_at
    FROM jobs WHERE id = new.job
    ON CONFLICT DO UPDATE SET work = work + excluded.work,
        began_at = min(began_at, excluded.began_at), ended_at = excluded.ended_at;
END;
CREATE TRIGGER work_failed AFTER UPDATE OF judged_at ON leases WHEN new.failed BEGIN
    UPDATE workers SET failure = new.reason WHERE id = new.worker;
END;

-- The factors for which --on-factor has yet to run its program.
CREATE TABLE unannounced (
    finding INTEGER PRIMARY KEY REFERENCES findings ON DELETE CASCADE
) STRICT;

-- The inputs of jobs, in pages. A spec names one by its hash.
CREATE TABLE blobs (
    id    INTEGER PRIMARY KEY,
    hash  TEXT NOT NULL,
    page  INTEGER NOT NULL,
    size  INTEGER NOT NULL, -- of the whole blob
    bytes BLOB NOT NULL,
    UNIQUE (hash, page)
) STRICT;
