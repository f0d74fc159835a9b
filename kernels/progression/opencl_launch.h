// The arguments of one launch of OpenCL's sweeper, which the host code (opencl.c) and the kernels
// share. layout.h says how a sweep is cut into launches.
#pragma once

#include "common/protocol/tags.h"
#include "kernels/progression/layout.h"
#include "kernels/progression/roots.h"

typedef struct {
    SweepLayout layout;
    ClassRange now,
        ahead; // These are the classes of this launch, and of the next one in its queue.
    uint64_t tag_mask;
    uint32_t match_room; // This many matches can be stored.
} LaunchArguments;

// OpenCL 1.2 has no atomic sum of 64 bits, so a launch keeps each count as two words.
typedef struct {
    uint32_t walked[2], matches[2];
} LaunchCounts;

// A work-group needs this many bytes of local memory, at most, besides its segment's bitmap.
enum { LOCAL_OVERHEAD = 512 };
