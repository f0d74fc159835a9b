// The coordinator's insides, for the files that answer its routes.
#pragma once

#include "searches/job_cache.h"
#include "server/coordinator.h"

// The volunteers' token hashes, so that a stranger's request never waits for the ledger.
typedef struct {
    pthread_mutex_t lock;
    struct KeyringEntry {
        Key hash;
        Caller caller;
    } * items;
    size_t count, capacity;
} Keyring;

// A lease whose result is being reviewed.
typedef struct Reviewing {
    Key lease;
    struct Reviewing *next;
} Reviewing;

struct Coordinator {
    Link link;
    CoordinatorConfig config; // the ledger's lock guards its `random`
    Ledger *ledger;
    Keyring keyring;
    Shelf shelf;
    pthread_mutex_t reviewing_lock;
    Reviewing *reviewing;
    double deadlines_saved_at; // by the steady clock; the ledger's lock guards it
};

typedef struct {
    const json_t *body;
    int64_t account;
    int64_t job; // from the path
    Moment now;
} Post;

// Each returns the reply or NULL.
json_t *handle_add_job(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_add_blob(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_read_blob(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_control_job(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_reopen(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_lease(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_heartbeat(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_result(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_offline_lease(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_offline_result(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_allowance(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_add_volunteer(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_revoke(Coordinator *coordinator, const Post *post, Error *error);
json_t *handle_pardon(Coordinator *coordinator, const Post *post, Error *error);

// These four are called inside a transaction, and fail it if they fail.
Job *coordinator_job(Coordinator *coordinator, int64_t job);
bool coordinator_account(Coordinator *coordinator, const char *name, Account *account);
void coordinator_load_keyring(Coordinator *coordinator);
void coordinator_refuse(Coordinator *coordinator, ErrorKind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

// Inside a transaction. Now and then, it notes on disk how long each offline lease has left.
void coordinator_save_deadlines(Coordinator *coordinator, Moment now);

// Inside a transaction.
void coordinator_store_input(Coordinator *coordinator, const Job *job);

// The term of a lease that begins now.
Term coordinator_term(const CoordinatorConfig *config, int64_t account, Moment now);

// Ends the transaction, and returns the reply only if that worked. Takes over `reply`, which may be
// the NULL of a failed allocation.
json_t *coordinator_commit(Coordinator *coordinator, json_t *reply, Error *error);
