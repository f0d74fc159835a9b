// Updates a GIMPS folder's files. One update reads worktodo.txt, appends the results that are due,
// removes their assignments, and takes in worktodo.add, each under the file's lock.
#include "gimps/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "gimps/receipts.h"
#include "gimps/results_file.h"

// The rest between updates is this many times their length, within bounds. Rewriting a long file
// therefore takes no larger a share of the time than rewriting a short one.
static const double REST_FOR_EACH_SECOND = 20, SHORTEST_REST = 0.25, LONGEST_REST = 5;

// worktodo.add may be saved by hand, with no lock, so it is given this long to become whole.
static const double ADD_SECONDS = 0.5;

bool folder_open(Folder *folder, const char *path, const Log *log, Error *error) {
    *folder = (Folder){.log = log, .marker_descriptor = -1, .may_repeat = true};
    if (!path_format(&folder->marker, error, "%s/.divvy-lock", path) ||
        !path_format(&folder->sent, error, "%s/results_sent.txt", path))
        return false;
    const char *marker = folder->marker.text;
    folder->marker_descriptor = open(marker, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->marker_descriptor < 0)
        return FAIL(error, ERROR_INPUT, "cannot work in %s: %s", path, strerror(errno));
    const LockOutcome lock = file_take_lock(folder->marker_descriptor, 2);
    if (lock == LOCK_BUSY)
        return FAIL(error, ERROR_CONFLICT, "another divvy is working in %s", path);
    if (lock == LOCK_UNSUPPORTED)
        log_line(log, LOG_WARNING, "cannot lock %s (%s), so start no other divvy there", path,
                 strerror(errno));
    return lock_init(&folder->work, path, WORK_FILE, marker, log, error) &&
           lock_init(&folder->add, path, "worktodo.add", marker, log, error) &&
           lock_init(&folder->results, path, "results.json.txt", marker, log, error);
}

void folder_close(Folder *folder) {
    worktodo_clear(&folder->worktodo);
    if (folder->marker_descriptor >= 0) close(folder->marker_descriptor);
}

static struct stat facts_of(const Lock *lock) {
    struct stat facts;
    return stat(lock->file.text, &facts) == 0 ? facts : (struct stat){0};
}

bool folder_is_settled(const Folder *folder, const StageQueue *queue) {
    const struct stat now = facts_of(&folder->work), *seen = &folder->work_seen;
    return folder->is_up_to_date && !queue_has_due(queue) && !facts_of(&folder->add).st_mode &&
           now.st_ino == seen->st_ino && now.st_size == seen->st_size &&
           now.st_mtim.tv_sec == seen->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == seen->st_mtim.tv_nsec;
}

static bool note_step(Ledger *ledger, void (*step)(Ledger *), Error *error) {
    ledger_begin(ledger, clock_now());
    step(ledger);
    return ledger_end(ledger, error);
}

// Brings the entries and the queue up to date with the ledger. `*unsent` gets the lines that are
// still to be appended.
static bool catch_up(Folder *folder, Ledger *ledger, StageQueue *queue, json_t **unsent,
                     Error *error) {
    json_t *receipts = receipts_load(ledger, error), *receipt;
    bool ok =
        receipts && receipts_apply(receipts, &folder->worktodo, queue->preferences->stop, error);
    queue_bind(queue, &folder->worktodo);
    json_decref(*unsent);
    *unsent = json_array();
    size_t i;
    json_array_foreach (receipts, i, receipt)
        if (!receipt_is_appended(receipt))
            wire_append(unsent, json_incref(json_object_get(receipt, "line")));
    json_decref(receipts);
    return ok && (*unsent || FAIL_MEMORY(error));
}

// AutoPrimeNet moves the lines that it has sent to results_sent.txt. A line that is in neither file
// is written, since a repeat does no harm and a loss does.
static bool append(Folder *folder, Ledger *ledger, json_t *lines, Error *error) {
    const char *path = folder->results.file.text;
    size_t count = json_array_size(lines);
    if (folder->may_repeat && !(results_file_drop_present(path, lines, error) &&
                                results_file_drop_present(folder->sent.text, lines, error)))
        return false;
    if (json_array_size(lines) < count)
        log_line(folder->log, LOG_INFO, "%s had been written before",
                 text_count((double)(count - json_array_size(lines)), "result").text);
    bool ok = results_file_append(path, lines, folder->log, error) &&
              note_step(ledger, ledger_receipts_mark_appended, error);
    for (size_t i = 0; ok && i < json_array_size(lines); i++)
        ok = receipt_print(json_string_value(json_array_get(lines, i)), error);
    fflush(stdout);
    return ok;
}

// Stores and appends the results that are due. `*is_done` is set unless another program has the
// results file's lock.
static bool write_results(Folder *folder, Ledger *ledger, StageQueue *queue, bool *is_done,
                          Error *error) {
    json_t *unsent = NULL;
    bool ok = catch_up(folder, ledger, queue, &unsent, error);
    if (ok && queue_has_due(queue))
        ok = receipts_store(ledger, queue, &folder->may_repeat, error) &&
             catch_up(folder, ledger, queue, &unsent, error);
    if (ok && json_array_size(unsent)) ok = lock_try(&folder->results, folder->log, error);
    if (ok && folder->results.is_held) {
        ok = append(folder, ledger, unsent, error);
        lock_release(&folder->results);
        ok = ok && catch_up(folder, ledger, queue, &unsent, error);
    }
    *is_done = ok && !json_array_size(unsent);
    if (*is_done) folder->may_repeat = false;
    json_decref(unsent);
    return ok;
}

// The caller holds worktodo.txt's lock. So that lock is always taken before worktodo.add's, which
// is AutoPrimeNet's order too.
static bool take_in_add_file(Folder *folder, Error *error) {
    if (!facts_of(&folder->add).st_mode)
        return folder->add_seen_at = folder->add.refused_since = 0, true;
    if (folder->add_seen_at == 0) folder->add_seen_at = clock_seconds();
    if (clock_seconds() < folder->add_seen_at + ADD_SECONDS) return true;
    if (!lock_try(&folder->add, folder->log, error)) return false;
    if (!folder->add.is_held) return true;
    bool ok = worktodo_merge(folder->work.file.text, folder->add.file.text, error);
    lock_release(&folder->add);
    folder->add_seen_at = 0;
    if (ok) log_line(folder->log, LOG_INFO, "took in %s", folder->add.file.text);
    return ok;
}

// Without its lock, worktodo.txt may be half written, so it is read that way only to get started.
static bool update_files(Folder *folder, Ledger *ledger, StageQueue *queue, Error *error) {
    const char *path = folder->work.file.text;
    if (folder->work.is_held || !folder->is_read) {
        folder->work_seen = facts_of(&folder->work);
        if (!worktodo_refresh(&folder->worktodo, path, folder->log, error)) return false;
        folder->is_read = true;
    }
    bool is_done;
    if (!write_results(folder, ledger, queue, &is_done, error)) return false;
    if (!folder->work.is_held) return true;
    bool ok = worktodo_save(&folder->worktodo, path, error) &&
              note_step(ledger, ledger_receipts_close, error) && take_in_add_file(folder, error);
    folder->is_up_to_date = ok && is_done;
    return ok || error->kind == ERROR_CONFLICT; // The next update reads what has changed.
}

// Results wait for worktodo.txt's lock, since its holder may be adding their assignment ids. They
// wait only briefly, and are then written without it.
bool folder_update(Folder *folder, Ledger *ledger, StageQueue *queue, bool is_urgent,
                   Error *error) {
    double began = clock_seconds();
    if ((began < folder->next_at && !is_urgent) || folder_is_settled(folder, queue)) return true;
    folder->is_up_to_date = false;
    if (!lock_try(&folder->work, folder->log, error)) return false;
    bool may_go_on = lock_is_long_refused(&folder->work) && began >= folder->next_at;
    if (!folder->work.is_held && folder->is_read && !may_go_on) return true;
    bool ok = update_files(folder, ledger, queue, error);
    lock_release(&folder->work);
    double now = clock_seconds();
    folder->next_at =
        now + fmin(fmax(REST_FOR_EACH_SECOND * (now - began), SHORTEST_REST), LONGEST_REST);
    return ok;
}
