// Building a challenge: choosing the width of its tags, and filling their slots with ringers.
#include "searches/challenge.h"

#include <math.h>

// This many chance matches hide the ringers well, and still cost little to recompute.
enum { CHANCE_MATCHES = 100 };

Challenge challenge_begin(double primes) {
    double extra_bits = round(log2(fmax(primes / CHANCE_MATCHES, 1)));
    return (Challenge){.tags.width = (unsigned)fmin(TAG_SLOT_BITS + extra_bits, 64)};
}

bool challenge_has_room(const Challenge *challenge, uint64_t residue) {
    return residue % TAG_SLOTS && !challenge->tags.slots[residue % TAG_SLOTS];
}

bool challenge_is_full(const Challenge *challenge) {
    for (unsigned slot = 1; slot < TAG_SLOTS; slot++)
        if (challenge_has_room(challenge, slot)) return false;
    return true;
}

bool challenge_add(Challenge *challenge, Hit ringer, Error *error) {
    challenge->tags.slots[ringer.value % TAG_SLOTS] = ringer.value & tags_mask(&challenge->tags);
    return hits_add(&challenge->ringers, ringer, error);
}

void challenge_clear(Challenge *challenge) {
    hits_clear(&challenge->ringers);
}
