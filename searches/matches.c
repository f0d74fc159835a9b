// Counting a result's chance matches, and comparing the matches of two runs of a span.
#include "searches/matches.h"

#include <math.h>

enum {
    // The other tags of a second run are new, so it is tested even by a worker who knows the first.
    MOST_KEPT_TAGS = 8,
    // A worker may pad its hits with composites, so the search for a prime among them is limited.
    MOST_TRIES = 16,
};

// In a search with a window, the hits past column 0 are factors. They repeat their prime's residue.
static bool is_match(const Job *job, const Tags *tags, Hit hit) {
    return tags_match(tags, hit.value) && !(job->search->window && hit.at.column);
}

ChanceMatches matches_by_chance(const Job *job, Span span, const Tags *tags, const Tally *tally,
                                size_t ringers) {
    double others =
        job->search->ringers->count_tested(job, span, tags, tally->canary) - (double)ringers;
    if (others <= 0) return (ChanceMatches){0, 0};
    ChanceMatches matches = {.found = -(double)ringers};
    for (size_t slot = 1; slot < TAG_SLOTS; slot++)
        if (tags->slots[slot]) matches.expected += ldexp(others, -(int)tags->width);
    for (const Hit *hit = tally->hits.items; hit < tally->hits.items + tally->hits.count; hit++)
        matches.found += hit->value % TAG_SLOTS && is_match(job, tags, *hit);
    return matches;
}

// Finds a prime among the first run's matches in a slot, starting from a random hit.
static const Hit *pick_match(const Job *job, const FirstRun *first, uint64_t slot, Random *random) {
    const HitList *hits = &first->hits;
    size_t start = (size_t)random_below(random, hits->count);
    int tries = 0;
    for (size_t i = 0; i < hits->count && tries < MOST_TRIES; i++) {
        const Hit *hit = &hits->items[(start + i) % hits->count];
        if (hit->value % TAG_SLOTS != slot || !is_match(job, &first->tags, *hit)) continue;
        if (job->search->ringers->is_always_tested(job, hit->at)) return hit;
        tries++;
    }
    return NULL;
}

void matches_keep_tags(const Job *job, const FirstRun *first, Random *random,
                       Challenge *challenge) {
    HitList *ringers = &challenge->ringers;
    if (challenge->exhaustive || !ringers->count || !first->hits.count) return;
    // The ringers are in order of position. Starting at a random one keeps the new ones spread out.
    size_t start = (size_t)random_below(random, ringers->count),
           wanted = LESSER(MOST_KEPT_TAGS, (ringers->count + 1) / 2);
    for (size_t i = 0; i < wanted; i++) {
        Hit *ringer = &ringers->items[(start + 2 * i) % ringers->count];
        const Hit *match = pick_match(job, first, ringer->value % TAG_SLOTS, random);
        if (!match) continue;
        *ringer = *match;
        challenge->tags.slots[match->value % TAG_SLOTS] =
            match->value & tags_mask(&challenge->tags);
    }
    hits_sort(ringers);
}

bool matches_refute(const Job *job, const FirstRun *first, const HitList *hits) {
    int tries = 0;
    for (const Hit *hit = hits->items; hit < hits->items + hits->count && tries < MOST_TRIES;
         hit++) {
        if (!is_match(job, &first->tags, *hit) || hits_contain(&first->hits, *hit)) continue;
        if (job->search->ringers->is_always_tested(job, hit->at)) return true;
        tries++;
    }
    return false;
}
