// mfaktc and AutoPrimeNet lock a file X by creating X.lck, and divvy does the same.
//
// A lock file does not say whose it is. divvy makes its own as hard links to one empty file, the
// marker, so that after a crash it can tell them from another program's, which it never removes.
#pragma once

#include "common/base/file.h"
#include "common/base/log.h"

typedef struct {
    Path file, path; // These are the paths of X and of X.lck.
    const char *marker;
    bool is_held;
    double refused_since; // This is by the steady clock, and is 0 if the last try was not refused.
    double warn_at;
} Lock;

// Sets up a lock, and removes a lock file that a divvy with this marker left behind. No other divvy
// may be using the marker.
bool lock_init(Lock *lock, const char *folder, const char *name, const char *marker, const Log *log,
               Error *error);

// Tries for the lock without waiting, and sets `is_held` if it got it. It logs a warning if another
// program has had the lock for long.
bool lock_try(Lock *lock, const Log *log, Error *error);
bool lock_is_long_refused(const Lock *lock);
void lock_release(Lock *lock); // This does nothing unless the lock is held.
