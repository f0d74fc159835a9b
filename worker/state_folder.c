// Finds or creates a worker's state folder, locks it, and reads the identity that it holds.
#include "worker/state_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"

enum { MAX_DEFAULT_FOLDERS = 1000 };

// A lost identity costs only a wait for the old leases to expire, so a damaged one is replaced.
static bool load_identity(StateFolder *state, const char *folder, Error *error) {
    Path path;
    if (!path_format(&path, error, "%s/identity", folder)) return false;
    size_t size;
    char *text = file_read(path.text, 64, &size, error);
    if (text) text[strcspn(text, "\r\n")] = '\0';
    bool known = key_read(&state->identity, text);
    free(text);
    if (known) return true;
    Random random = random_secret();
    state->identity = random_key(&random);
    return file_write(path.text, text_of("%s\n", state->identity.text).text, FILE_PRIVATE, error);
}

// Without locks, a folder that the user named is taken on trust. A default folder is not, since
// every worker of this user would take the same one, and they would give back each other's leases.
static bool lock_folder(const StateFolder *state, const char *folder, double patience,
                        bool is_named, Error *error) {
    const LockOutcome outcome = file_take_lock(state->lock, patience);
    if (outcome == LOCK_BUSY)
        return FAIL(error, ERROR_CONFLICT,
                    "another worker is using %s: give this one its own --state", folder);
    return outcome == LOCK_TAKEN || is_named ||
           FAIL(error, ERROR_INPUT,
                "cannot lock %s (%s): on a file system without locks, give each worker its own "
                "--state folder",
                folder, strerror(errno));
}

static bool open_folder(StateFolder *state, const char *folder, double patience, bool is_named,
                        Error *error) {
    Path lock;
    if (!path_format(&state->spool, error, "%s/spool", folder) ||
        !path_format(&lock, error, "%s/lock", folder) ||
        !file_make_folder(state->spool.text, error))
        return false;
    state->lock = open(lock.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (state->lock < 0)
        return FAIL(error, ERROR_INPUT, "cannot open %s: %s", lock.text, strerror(errno));
    if (lock_folder(state, folder, patience, is_named, error) &&
        load_identity(state, folder, error))
        return true;
    state_folder_close(state);
    return false;
}

bool state_folder_open(StateFolder *state, const char *path, Error *error) {
    if (path) return open_folder(state, path, 2, true, error);
    const char *base = getenv("XDG_STATE_HOME"), *below = "";
    if (!base || *base != '/') base = getenv("HOME"), below = "/.local/state";
    if (!base || !*base)
        return FAIL(error, ERROR_INPUT, "HOME is not set: give the worker a --state folder");
    for (int n = 1; n <= MAX_DEFAULT_FOLDERS; n++) {
        Path folder;
        if (!path_format(&folder, error, "%s%s/divvy/worker-%d", base, below, n)) return false;
        if (open_folder(state, folder.text, n == 1 ? 0.5 : 0, false, error)) return true;
        if (error->kind != ERROR_CONFLICT) break;
    }
    return false;
}

void state_folder_close(StateFolder *state) {
    close(state->lock);
}
