// Writes, loads and verifies a list of exponents in the form that list.h describes.
#include "searches/progression/list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "searches/progression/progression.h"

// A sieve is quicker than tests where this many exponents lie within DENSE_WIDTH of each other.
enum { DENSE_COUNT = 64, DENSE_WIDTH = 1 << 16 };

typedef struct {
    bool is_prime, is_next; // The second says that no prime lies between it and the one before.
} Standing;

// `ahead` is the exponent DENSE_COUNT places further on in the list, or 0 if there is none.
static Standing examine(PrimeWalk *walk, uint64_t before, uint64_t p, uint64_t ahead) {
    bool is_dense = ahead && ahead - p < DENSE_WIDTH && p < UINT64_MAX - DENSE_WIDTH;
    uint64_t last = is_dense ? p + DENSE_WIDTH : p;
    uint64_t next = !before    ? 0
                    : is_dense ? prime_walk_next(walk, before + 1, last)
                               : prime_first(before + 1, p);
    return (Standing){next == p || prime_walk_next(walk, p, last) == p, next == p};
}

static int compare_entries(const void *a, const void *b) {
    const struct ListEntry *left = a, *right = b;
    if (left->p != right->p) return left->p > right->p ? 1 : -1;
    const char *x = left->factor ? left->factor : "", *y = right->factor ? right->factor : "";
    return strlen(x) != strlen(y) ? (strlen(x) > strlen(y) ? 1 : -1) : strcmp(x, y);
}

// Writes the line of the entries from `*at` on that share an exponent. A worktodo.txt may have an
// assignment for each of a number's next levels, so the least depth that is given holds.
static void write_line(FILE *out, const ListDraft *draft, size_t *at, bool is_next) {
    const struct ListEntry *first = &draft->items[*at], *end = first;
    unsigned bits = 0;
    for (; end < draft->items + draft->count && end->p == first->p; end++, ++*at)
        if (end->bits && (!bits || end->bits < bits)) bits = end->bits;
    fprintf(out, "%" PRIu64 "%c%u", first->p, is_next ? '+' : '/', bits);
    for (const struct ListEntry *entry = first; entry < end; entry++)
        if (entry->factor && (entry == first || compare_entries(entry - 1, entry) != 0))
            fprintf(out, " %s", entry->factor);
    fputc('\n', out);
}

bool list_write(const Family *family, ListDraft *draft, Blob *input, Error *error) {
    qsort(draft->items, draft->count, sizeof *draft->items, compare_entries);
    FILE *out = open_memstream((char **)&input->bytes, &input->size);
    if (!out) return FAIL_MEMORY(error);
    PrimeWalk walk = {0};
    const struct ListEntry *bad = NULL; // Of the composites, the first in the file is named.
    for (size_t at = 0; at < draft->count;) {
        const struct ListEntry *entry = &draft->items[at];
        Standing standing = examine(&walk, at ? entry[-1].p : 0, entry->p,
                                    at + DENSE_COUNT < draft->count ? entry[DENSE_COUNT].p : 0);
        if (!standing.is_prime && (!bad || entry->line < bad->line)) bad = entry;
        write_line(out, draft, &at, standing.is_next);
    }
    prime_walk_clear(&walk);
    if (fclose(out) != 0) return FAIL_MEMORY(error);
    if (bad)
        return FAIL(error, ERROR_INPUT, "line %" PRIu32 ": %s %" PRIu64 " is not prime", bad->line,
                    family->row_name, bad->p);
    blob_name(input);
    return true;
}

void list_draft_clear(ListDraft *draft) {
    for (size_t i = 0; i < draft->count; i++) free(draft->items[i].factor);
    free(draft->items);
    *draft = (ListDraft){0};
}

bool list_check_factor(const Search *search, uint64_t p, const mpz_t factor, Error *error) {
    const Family *family = search->family;
    Text name = text_of("%c%" PRIu64, family->prefix, p);
    bool divides = false;
    if (mpz_cmp_ui(factor, 1) > 0 && !search->numbers->divides(name.text, factor, &divides, error))
        return false;
    // Every family's number has more than p / 2 bits.
    if (divides && p / 2 <= mpz_sizeinbase(factor, 2)) {
        mpz_t number;
        mpz_init(number);
        family->number(family, number, p);
        divides = mpz_cmp(number, factor) != 0;
        mpz_clear(number);
    }
    if (divides) return true;
    Text shown;
    gmp_snprintf(shown.text, sizeof shown.text, "%Zd", factor);
    return FAIL(error, ERROR_INPUT, "%s is not a proper factor of %s",
                text_excerpt(shown.text).text, name.text);
}

// Reads the line at `*cursor`. Returns false at the end of the list, or if the line is malformed.
static bool read_line(const Job *job, size_t *cursor, ListedNumber *number, bool *is_next) {
    const char *text = (const char *)job->input.bytes, *at = text + *cursor;
    const char *end = memchr(at, '\n', job->input.size - *cursor);
    u128 p, bits;
    if (!end || !number_read_decimal(&at, &p) || p >= UINT64_MAX || (*at != '+' && *at != '/'))
        return false;
    *is_next = *at++ == '+';
    if (!number_read_decimal(&at, &bits) || bits >= LEVEL_COUNT) return false;
    *number = (ListedNumber){(uint64_t)p, (unsigned)bits, {at, end}};
    *cursor = (size_t)(end + 1 - text);
    return true;
}

static bool next(const Job *job, size_t *cursor, ListedNumber *number) {
    bool is_next;
    return read_line(job, cursor, number, &is_next);
}

static bool load(Job *base, Error *error) {
    ProgressionJob *job = (ProgressionJob *)base;
    ListedNumber number;
    bool is_next;
    size_t cursor = 0;
    for (uint64_t least = job->family->least_row;
         job->exponents.count < LIST_MOST_NUMBERS && read_line(base, &cursor, &number, &is_next);
         least = number.index + 1) {
        if (number.index < least) return FAIL(error, ERROR_INPUT, "the list is out of order");
        if (!LIST_PUSH(&job->exponents, ((Exponents){number.index, number.index})) ||
            !LIST_PUSH(&job->listed, ((struct Listed){(uint8_t)number.bits, is_next})))
            return FAIL_MEMORY(error);
    }
    if (cursor < base->input.size)
        return FAIL(error, ERROR_INPUT, "the list cannot be read past its first %zu numbers",
                    job->exponents.count);
    progression_describe(job);
    return true;
}

static bool verify_factors(const Job *job, ListedNumber number, Error *error) {
    mpz_t factor;
    mpz_init(factor);
    bool ok = true;
    for (const char *at = number.factors.begin; ok && at < number.factors.end;) {
        char digits[LIST_MOST_DIGITS + 1] = "";
        size_t length = *at++ == ' ' && *at != '0' ? strspn(at, "0123456789") : 0;
        if (length < sizeof digits) memcpy(digits, at, length);
        at += length;
        ok = (mpz_set_str(factor, digits, 10) == 0 ||
              FAIL(error, ERROR_INPUT, "the list has a factor that cannot be read")) &&
             list_check_factor(job->search, number.index, factor, error);
    }
    mpz_clear(factor);
    return ok;
}

static bool verify(const Job *base, Error *error) {
    const ProgressionJob *job = progression_of(base);
    const Exponents *items = job->exponents.items;
    PrimeWalk walk = {0};
    ListedNumber number;
    bool ok = true;
    for (size_t i = 0, cursor = 0; ok && next(base, &cursor, &number); i++) {
        Standing standing =
            examine(&walk, i ? items[i - 1].first : 0, number.index,
                    i + DENSE_COUNT < job->exponents.count ? items[i + DENSE_COUNT].first : 0);
        ok = ((standing.is_prime && standing.is_next == job->listed.items[i].is_next) ||
              FAIL(error, ERROR_INPUT, "the list is wrong about the primes at %" PRIu64,
                   number.index)) &&
             verify_factors(base, number, error);
    }
    prime_walk_clear(&walk);
    return ok;
}

const SearchLists PROGRESSION_LISTS = {list_read, load, verify, next, progression_count_levels};
