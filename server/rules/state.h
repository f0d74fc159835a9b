// The coordinator's state, and the helpers that all of its routes and rules share.
#pragma once

#include "common/base/flag.h"
#include "common/base/log.h"
#include "common/protocol/link.h"
#include "searches/job_cache.h"
#include "server/config.h"
#include "server/ledger/ledger.h"
#include "server/rules/keyring.h"

// A lease whose result is being reviewed at this moment.
typedef struct Reviewing {
    Key lease;
    struct Reviewing *next;
} Reviewing;

// The copy of the ledger that the operator is fetching. The key is empty if there is none.
typedef struct {
    pthread_mutex_t lock;
    Key key;
    int descriptor;
    int64_t size;
} Snapshot;

typedef struct CallInputs CallInputs;

// An account that asked for a lease and got none counts as waiting until this time.
typedef struct {
    int64_t account;
    double until;
} Waiter;

typedef struct Coordinator {
    Link link;
    CoordinatorConfig config; // The ledger's lock guards `config.random`.
    Ledger *ledger;
    // Reads use these, and never wait for the ledger. The second serves every GET but the
    // operator's. In a coordinator that is read-only, both are the ledger itself.
    Ledger *mirror, *public_mirror;
    double heartbeats_fresh_until; // This is for the public mirror, whose lock guards it.
    pthread_mutex_t calls_lock, loading_lock; // These two and `calls` belong to job_inputs.c.
    CallInputs *calls;
    Key expiry_failure; // This digest of its last error keeps coordinator_expire from repeating it.
    Snapshot snapshot;
    Keyring keyring;
    JobCache job_cache;
    pthread_mutex_t reviewing_lock;
    Reviewing *reviewing;
    double deadlines_saved_at; // This is by the steady clock, and the ledger's lock guards it.
    Flag has_recalls; // It changes under the ledger's lock, and is lowered only if there is none.
    Waiter waiters[][2]; // There are two for each search, the later first. See waiting.h.
} Coordinator;

// Call these four inside a transaction. The first three fail the transaction if they find nothing,
// and the last fails it with the given message.
Job *coordinator_job(Coordinator *coordinator, int64_t job);
Job *coordinator_scan(Coordinator *coordinator, const LeaseRecord *lease); // The worker scans this.
bool coordinator_account(Coordinator *coordinator, const char *name, Account *account);
void coordinator_refuse(Coordinator *coordinator, ErrorKind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

// Ends the transaction, and returns the reply only if the commit worked. It takes over `reply`,
// which may be the NULL of a failed allocation.
json_t *coordinator_commit(Coordinator *coordinator, json_t *reply, Error *error);
