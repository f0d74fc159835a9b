// A lease carries a table of tags, which are the low bits of its ringers' residues. A kernel checks
// each residue against the table and reports every match, so it cannot tell a ringer from a chance
// match. docs/architecture.md explains the method.
#pragma once

#include "common/base/types.h"

enum { TAG_SLOTS = 16, TAG_SLOT_BITS = 4 };

// A residue matches if its low `width` bits equal the tag in the slot that its low 4 bits pick.
// Slot 0 holds 0, so every divisor matches. Another slot that holds 0 is empty: nothing matches it.
typedef struct {
    uint64_t slots[TAG_SLOTS];
    unsigned width; // The width is from TAG_SLOT_BITS to 64.
} Tags;

PORTABLE uint64_t tags_mask(const Tags *tags) {
    return UINT64_MAX >> (64 - tags->width);
}

PORTABLE bool tags_match(const Tags *tags, uint64_t residue) {
    return (residue & tags_mask(tags)) == tags->slots[residue % TAG_SLOTS];
}
