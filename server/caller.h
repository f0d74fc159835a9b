// Who makes a call to the coordinator, and in which queue the call waits for a thread.
#pragma once

#include "common/base/types.h"

typedef struct {
    int64_t account;     // This is ACCOUNT_NOBODY if the call has no valid token.
    int64_t most_leases; // The account may hold this many leases at once, or any number if 0.
} Caller;

// Waiting calls are served in this order. Keeping a lease alive is cheap and a result frees work,
// so both go before new leases.
typedef enum { QUEUE_BRIEF, QUEUE_RESULTS, QUEUE_READS, QUEUE_LEASES, QUEUE_COUNT } CallQueue;
