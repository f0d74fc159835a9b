-- New tables. Nothing that was there changes.

CREATE TABLE receipts (
    id    INTEGER PRIMARY KEY,
    row   INTEGER NOT NULL,
    job   INTEGER REFERENCES jobs,
    basis INTEGER NOT NULL,
    line  TEXT NOT NULL UNIQUE,
    step  TEXT NOT NULL CHECK (step IN ('stored', 'appended', 'closed'))
) STRICT;
CREATE INDEX receipts_by_row ON receipts (row);
CREATE INDEX receipts_open ON receipts (id) WHERE step != 'closed';

CREATE TABLE offline_leases (
    lease        INTEGER PRIMARY KEY REFERENCES leases,
    work         REAL NOT NULL,
    seconds_left REAL NOT NULL
) STRICT;

CREATE TABLE allowances (
    account INTEGER PRIMARY KEY REFERENCES accounts,
    days    REAL NOT NULL,
    share   REAL NOT NULL
) STRICT;

CREATE TABLE history (
    minute INTEGER NOT NULL,
    search TEXT NOT NULL,
    work   REAL NOT NULL,
    PRIMARY KEY (minute, search)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER work_accepted AFTER UPDATE OF judged_at ON leases WHEN new.outcome = 'accepted' BEGIN
    INSERT INTO history SELECT new.judged_at / 60 * 60, search, new.work FROM jobs WHERE id = new.job
    ON CONFLICT DO UPDATE SET work = work + excluded.work;
END;

CREATE TABLE unannounced (
    finding INTEGER PRIMARY KEY REFERENCES findings ON DELETE CASCADE
) STRICT;

INSERT INTO history SELECT judged_at / 60 * 60, search, total(leases.work)
FROM leases JOIN jobs ON jobs.id = job WHERE outcome = 'accepted' AND judged_at NOT NULL GROUP BY 1, 2;

CREATE TABLE blobs (
    id    INTEGER PRIMARY KEY,
    hash  TEXT NOT NULL,
    page  INTEGER NOT NULL,
    size  INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (hash, page)
) STRICT;
CREATE INDEX leases_doubted ON leases (job, stop) WHERE withdrawn = 'in doubt';
