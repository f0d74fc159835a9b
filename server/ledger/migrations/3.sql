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
