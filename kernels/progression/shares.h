// Dividing a list of sweeps among the CPU's threads.
//
// A thread must find all the roots of each sweep that it touches, which is costly. So it takes
// whole sweeps while there are any. After that it takes the upper half of the largest share that
// another thread still holds.
#pragma once

#include "common/base/types.h"

// The parts of one sweep from `begin` to `end`.
typedef struct {
    size_t sweep;
    uint32_t begin, end;
} Share;

// The state of all the threads' shares. The caller must guard it with a lock.
typedef struct {
    size_t next_sweep, sweeps;
    uint32_t parts; // Each sweep has this many parts.
    Share *held;    // For each thread, the parts that it has not begun. All start empty.
    size_t threads;
} Shares;

// Returns a thread's share, after renewing it if it was empty, or NULL once no part is left to
// begin. The thread begins parts by raising the share's `begin`.
static inline Share *shares_renew(Shares *shares, size_t thread) {
    Share *own = &shares->held[thread], *largest = own;
    if (own->begin < own->end) return own;
    if (shares->next_sweep < shares->sweeps) {
        *own = (Share){shares->next_sweep++, 0, shares->parts};
        return own;
    }
    for (Share *other = shares->held; other < shares->held + shares->threads; other++)
        if (other->end - other->begin > largest->end - largest->begin) largest = other;
    if (largest == own) return NULL;
    *own = (Share){largest->sweep, (largest->begin + largest->end) / 2, largest->end};
    largest->end = own->begin;
    return own;
}
