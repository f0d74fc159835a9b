// How long views are kept, and how much time they may take.
//
// A view is kept for 200 times as long as it took to make. So it is a second old on a small
// ledger, and on the largest it still takes 0.5% of a core. That bounds the plain views, which are
// few. The others, of any job, page or text, also share one allowance.
#include "server/views/cache.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/ledger/views.h"

enum {
    ENTRIES = 128,
    LEAST_LIFE_SECONDS = 1,
    LIFE_PER_COST = 200,
    DEBT_PER_COST = 20,     // The shared allowance is a twentieth of a core.
    MOST_DEBT_SECONDS = 20, // It can be spent in bursts of a second.
};

typedef struct {
    ViewQuery query;
    char *text;
    double fresh_until;
} CachedView;

struct ViewCache {
    Ledger *ledger;
    const CoordinatorConfig *config;
    ViewSource source;
    double heartbeats_fresh_until, paid_until;
    pthread_mutex_t lock; // The lock guards the entries, which only view_cache_get changes.
    CachedView entries[ENTRIES];
};

static double end_of_life(double cost) {
    return clock_seconds() + fmax(LEAST_LIFE_SECONDS, LIFE_PER_COST * cost);
}

ViewCache *view_cache_open(Ledger *ledger, JobCache *job_cache, const CoordinatorConfig *config,
                           Error *error) {
    ViewCache *cache = calloc(1, sizeof *cache);
    if (!cache) return NO_MEMORY(error);
    pthread_mutex_init(&cache->lock, NULL);
    cache->ledger = ledger, cache->config = config;
    cache->source =
        (ViewSource){ledger_open_mirror(cache->ledger, error), config->searches, job_cache};
    return cache->source.ledger ? cache : (free(cache), NULL);
}

void view_cache_close(ViewCache *cache) {
    if (!cache) return;
    for (size_t i = 0; i < ENTRIES; i++) free(cache->entries[i].text);
    ledger_close(cache->source.ledger);
    free(cache);
}

static CachedView *find(ViewCache *cache, const ViewQuery *wanted) {
    for (CachedView *entry = cache->entries; entry < cache->entries + ENTRIES; entry++)
        if (view_query_equal(&entry->query, wanted)) return entry;
    return NULL;
}

// Returns an empty entry, or else the stalest one that is not plain.
static CachedView *find_room(ViewCache *cache) {
    CachedView *room = NULL;
    for (CachedView *entry = cache->entries; entry < cache->entries + ENTRIES; entry++) {
        if (entry->text && view_query_is_plain(&entry->query)) continue;
        if (!room || entry->fresh_until < room->fresh_until) room = entry;
    }
    return room ? room : cache->entries;
}

char *view_cache_peek(ViewCache *cache, const ViewQuery *query) {
    pthread_mutex_lock(&cache->lock);
    const CachedView *entry = find(cache, query);
    char *copy = entry && clock_seconds() < entry->fresh_until ? strdup(entry->text) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return copy;
}

static bool refresh_heartbeats(ViewCache *cache, Error *error) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the cache is never NULL
    if (clock_seconds() < cache->heartbeats_fresh_until) return true;
    double before = clock_thread_seconds();
    ledger_begin(cache->source.ledger, clock_now());
    ledger_mirror_heartbeats(cache->source.ledger, cache->ledger);
    ledger_mirror_find_silent(cache->source.ledger, cache->config);
    bool ok = ledger_end(cache->source.ledger, error);
    cache->heartbeats_fresh_until = end_of_life(clock_thread_seconds() - before);
    return ok;
}

static CachedView *remake(ViewCache *cache, const ViewQuery *query, const ProcessStats *stats,
                          Error *error) {
    if (!refresh_heartbeats(cache, error)) return NULL;
    double before = clock_thread_seconds();
    char *text = view_make(query, &cache->source, stats, error);
    double cost = clock_thread_seconds() - before;
    if (!view_query_is_plain(query))
        cache->paid_until = fmax(cache->paid_until, clock_seconds()) + DEBT_PER_COST * cost;
    if (!text) return NULL;
    CachedView *entry = find(cache, query);
    if (!entry) entry = find_room(cache);
    char *stale = entry->text;
    pthread_mutex_lock(&cache->lock);
    entry->query = *query, entry->text = text, entry->fresh_until = end_of_life(cost);
    pthread_mutex_unlock(&cache->lock);
    free(stale);
    return entry;
}

// Once the allowance is spent, a stale view is better than none.
char *view_cache_get(ViewCache *cache, const ViewQuery *query, const ProcessStats *stats,
                     Error *error) {
    const CachedView *entry = find(cache, query);
    double now = clock_seconds();
    bool can_afford = view_query_is_plain(query) || cache->paid_until < now + MOST_DEBT_SECONDS;
    if (!entry && !can_afford)
        return FAIL_NULL(error, ERROR_NETWORK, "the coordinator is busy with other readers");
    if (can_afford && (!entry || entry->fresh_until <= now))
        entry = remake(cache, query, stats, error);
    if (!entry) return NULL;
    char *copy = strdup(entry->text);
    return copy ? copy : NO_MEMORY(error);
}
