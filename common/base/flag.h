// A flag that one thread, or a signal handler, raises and others poll. C and C++ share it.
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
