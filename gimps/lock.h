// The X.lck files of mfaktc and AutoPrimeNet. Whoever creates one holds the lock on X.
//
// Such a file does not say whose it is. divvy makes its own as hard links to one empty file, its
// marker, so that after a crash it can tell them from another program's, which it never removes.
#pragma once

#include "common/base/file.h"
#include "common/base/log.h"

typedef struct {
    Path file, path; // X and X.lck
    const char *marker;
    bool is_held;
    double refused_since; // by the steady clock; 0 if the last try was not refused
    double warn_at;
} Lock;

// Clears away a lock that a divvy with this marker left behind. The caller must have the marker to
// itself.
bool lock_init(Lock *lock, const char *folder, const char *name, const char *marker, const Log *log,
               Error *error);

// Does not wait: sets `is_held`, or not. Warns if someone else has had the lock for long.
bool lock_try(Lock *lock, const Log *log, Error *error);
bool lock_is_long_refused(const Lock *lock);
void lock_release(Lock *lock); // if it is held
