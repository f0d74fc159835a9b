// Takes and releases the lock files that divvy shares with mfaktc and AutoPrimeNet.
#include "gimps/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"

enum { PATIENCE_SECONDS = 2, REMINDER_SECONDS = 600 };

static bool is_ours(const Lock *lock) {
    struct stat marker, found;
    return stat(lock->marker, &marker) == 0 && lstat(lock->path.text, &found) == 0 &&
           marker.st_dev == found.st_dev && marker.st_ino == found.st_ino;
}

bool lock_init(Lock *lock, const char *folder, const char *name, const char *marker, const Log *log,
               Error *error) {
    *lock = (Lock){.marker = marker};
    if (!path_format(&lock->file, error, "%s/%s", folder, name) ||
        !path_format(&lock->path, error, "%s.lck", lock->file.text))
        return false;
    if (is_ours(lock) && unlink(lock->path.text) == 0)
        log_line(log, LOG_INFO, "removed %s, which divvy left when it was killed", lock->path.text);
    return true;
}

// FAT and some network shares have no hard links. There, divvy's lock looks like any other.
static bool create(const Lock *lock) {
    if (link(lock->marker, lock->path.text) == 0) return true;
    if (errno == EEXIST) return false;
    int descriptor = open(lock->path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return descriptor >= 0 && (close(descriptor), true);
}

bool lock_try(Lock *lock, const Log *log, Error *error) {
    lock->is_held = create(lock);
    if (!lock->is_held && errno != EEXIST)
        return FAIL(error, ERROR_SYSTEM, "cannot create %s: %s", lock->path.text, strerror(errno));
    double now = clock_seconds();
    if (lock->is_held) {
        lock->refused_since = 0;
    } else if (lock->refused_since == 0) {
        lock->refused_since = now, lock->warn_at = now + PATIENCE_SECONDS;
    } else if (now >= lock->warn_at) {
        log_line(log, LOG_WARNING,
                 "waiting for %s, which another program has held for %s; work goes on. If none "
                 "is using this folder, delete that file",
                 lock->path.text, text_duration(now - lock->refused_since).text);
        lock->warn_at = now + REMINDER_SECONDS;
    }
    return true;
}

bool lock_is_long_refused(const Lock *lock) {
    return lock->refused_since > 0 && clock_seconds() >= lock->refused_since + PATIENCE_SECONDS;
}

void lock_release(Lock *lock) {
    if (lock->is_held) unlink(lock->path.text);
    lock->is_held = false;
}
