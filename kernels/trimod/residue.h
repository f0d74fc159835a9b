// The last step for a batch of primes (see batch.h). Once the stages have found the periods, this
// works out the tower modulo each prime, from the top level down.
#pragma once

#include "kernels/trimod/batch.h"

// Lists each level's moduli, and returns how many levels matter. Once a modulus is 2 or 1, no
// higher level does.
PORTABLE unsigned list_moduli(const PrimeBatch *batch, const uint32_t *index,
                              uint64_t (*moduli)[WORD_LANES]) {
    FOR_LANES (l) moduli[0][l] = batch_prime(batch, index[l]), moduli[1][l] = moduli[0][l] - 1;
    unsigned depth = LESSER(batch->plan->levels, 2U);
    for (bool matters = true; depth < batch->plan->levels && lanes_any(matters); depth++) {
        uint64_t periods[WORD_LANES];
        // Nothing waits for these loads, so that their cache misses overlap.
        FOR_LANES (l) {
            uint64_t odd = word_odd_part(moduli[depth - 1][l]);
            periods[l] = odd < batch->table.limit ? batch->table.items[odd / 2]
                                                  : *batch_period(batch, depth - 1, index[l]);
        }
        matters = false;
        FOR_LANES (l) {
            uint64_t m = moduli[depth - 1][l];
            if (word_odd_part(m) < batch->table.limit)
                periods[l] = period_join(periods[l], period_of_twos(m));
            moduli[depth][l] = periods[l];
            matters |= periods[l] > 2;
        }
    }
    return depth;
}

// Returns (tower + offset) mod p, given tower mod p.
PORTABLE uint64_t add_offset(uint64_t tower, int64_t offset, uint64_t p) {
    uint64_t size = offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
    if (size >= p) size %= p;
    uint64_t less = offset < 0 ? size : p - size;
    return tower - less + (tower < less ? p : 0);
}

// Works out the residues of the primes from position `first` on, and says which of them are
// matches. A lane past the batch's end repeats the batch's last prime.
PORTABLE void tower_residues(bool fp64, const PrimeBatch *batch, uint32_t first,
                             TowerMatch *results, bool *is_match) {
    const TowerPlan *plan = batch->plan;
    uint32_t index[WORD_LANES], last = batch_count(batch) - 1;
    uint64_t moduli[PLAN_MAX_LEVELS][WORD_LANES], values[WORD_LANES];
    FOR_LANES (l) index[l] = LESSER(first + l, last);
    unsigned level = list_moduli(batch, index, moduli);
    FOR_LANES (l) values[l] = level == plan->levels ? plan->top : 1;
    while (level--) {
        Moduli prepared;
        FOR_LANES (l) moduli_set(fp64, &prepared, l, moduli[level][l]);
        word_powers(fp64, &prepared, &plan->bases[level], values, values);
        lanes_rejoin();
        // The true exponent is huge, so the one that stands in for it must be past the run-in too.
        // Modulo a prime, 1 is enough. Modulo anything else, either 64 or a whole period is.
        uint64_t run_in = level > 1 ? 64 : level;
        FOR_LANES (l) values[l] += values[l] < run_in ? moduli[level][l] : 0;
    }
    FOR_LANES (l) {
        uint64_t p = moduli[0][l], residue = add_offset(values[l], plan->offset, p);
        results[l].prime = p, results[l].residue = residue;
        is_match[l] = tags_match(&plan->tags, residue) || !residue || p - residue < plan->width;
    }
}
