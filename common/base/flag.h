// A flag is raised by one thread, or by a signal handler, and polled by others. It is how a scan or
// a call is cancelled. C and C++ both include this header.
#pragma once

#include "common/base/types.h"

typedef struct {
    int raised;
} Flag;

static inline void flag_set(Flag *flag, bool raised) {
    __atomic_store_n(&flag->raised, raised, __ATOMIC_SEQ_CST);
}

// A NULL flag is never raised.
static inline bool flag_is_raised(const Flag *flag) {
    return flag && __atomic_load_n(&flag->raised, __ATOMIC_SEQ_CST);
}
