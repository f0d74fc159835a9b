// The handlers of the routes. To add a route, declare its handler here, write it in the file of its
// group, and give it a row in table.c.
#pragma once

#include "server/rules/state.h"

// The parameters of a GET.
typedef struct {
    int64_t job; // The job comes from the path, or from ?job=.
    Page page;
    int64_t row;
    const char *rest; // This is what follows the route's own path, with the parameters.
} Query;

typedef struct {
    const json_t *body;
    int64_t account;
    int64_t job; // The job comes from the path.
    Moment now;
} Post;

// A GET handler runs inside a transaction of the mirror, which it fails to report an error. A POST
// handler makes its own transactions, and returns the reply or NULL. It may be called again for the
// same call, as server/rules/job_inputs.h explains.
typedef json_t *GetHandler(Ledger *ledger, Query query);
typedef json_t *PostHandler(Coordinator *coordinator, const Post *post, Error *error);

// reports.c
GetHandler get_health, get_status, get_jobs, get_job, get_row, get_factors, get_smallest,
    get_workers, get_volunteers;

// numbers.c
GetHandler get_number, get_numbers;

// jobs.c
PostHandler handle_add_job, handle_control_job, handle_reopen;

// inputs.c
PostHandler handle_add_blob, handle_read_blob;

// snapshots.c
PostHandler handle_snapshot, handle_read_snapshot;

// work.c
PostHandler handle_lease, handle_heartbeat, handle_result;

// offline.c
PostHandler handle_offline_lease, handle_offline_result, handle_allowance;

// volunteers.c
enum { DEFAULT_LEASES = 32 }; // A new volunteer may hold this many leases at once.
PostHandler handle_add_volunteer, handle_revoke, handle_pardon;

// invites.c
GetHandler get_invites;
PostHandler handle_add_invite, handle_revoke_invite, handle_check_invite, handle_join;
