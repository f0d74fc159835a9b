// Reads a matrix in the Matrix Market exchange format. It may be dense or sparse, and may be given
// whole or as one triangle.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/list.h"
#include "searches/determinant/read.h"

enum { MOST_ENTRIES = 4 * MOST_ORDER * MOST_ORDER };

// Entries may come in any order, so at first only the place of each one's text is noted.
typedef struct {
    Slice text;
    size_t line;      // The line is 0 if the file does not give this entry.
    bool is_mirror;   // The file gives the entry across the diagonal.
    uint32_t earlier; // If the entry is given again, this counts from 1 to its earlier place.
} Place;

typedef struct {
    const char *text;
    size_t line;
    Slice words[6];
    size_t word_count;
    MatrixEntry entry;

    bool is_sparse, is_pattern, is_mirrored, is_skew;
    size_t order;
    Place *places;
    struct {
        Place *items;
        size_t count, capacity;
    } repeated; // These are the earlier places of entries that are given again.
    mpq_t sum;
    ReadNotes *notes;
} Market;

// Splits the next line that is not blank into words. It skips comments, unless it is reading the
// banner.
static bool next_words(Market *self, bool is_first) {
    for (Slice line; text_next_line(&self->text, &line, &self->line);) {
        const char *at = line.begin + strspn(line.begin, " \t");
        if (*at == '%' && !is_first) notes_skip(self->notes, self->line, line);
        if (at == line.end || (*at == '%' && !is_first)) continue;
        for (self->word_count = 0; at < line.end && self->word_count < COUNT_OF(self->words);) {
            const char *end = at + strcspn(at, " \t\n");
            self->words[self->word_count++] = (Slice){at, end};
            at = end + strspn(end, " \t");
        }
        return true;
    }
    return false;
}

static bool word_is(const Market *self, size_t index, const char *name) {
    Slice word = self->words[index];
    return (size_t)(word.end - word.begin) == strlen(name) &&
           !strncasecmp(word.begin, name, strlen(name));
}

static bool read_banner(Market *self, Error *error) {
    if (!next_words(self, true) || self->word_count != 5 || !word_is(self, 1, "matrix"))
        return FAIL(error, ERROR_INPUT, "expected %%%%MatrixMarket matrix FORMAT FIELD SYMMETRY");
    self->is_sparse = word_is(self, 2, "coordinate");
    self->is_pattern = self->is_sparse && word_is(self, 3, "pattern");
    self->is_skew = word_is(self, 4, "skew-symmetric");
    self->is_mirrored =
        self->is_skew || word_is(self, 4, "symmetric") || word_is(self, 4, "hermitian");
    if (!self->is_sparse && !word_is(self, 2, "array"))
        return FAIL(error, ERROR_INPUT, "the format must be coordinate or array");
    if (!self->is_pattern && !word_is(self, 3, "real") && !word_is(self, 3, "double") &&
        !word_is(self, 3, "integer") && !word_is(self, 3, "unsigned-integer"))
        return FAIL(error, ERROR_INPUT, "the entries must be integer, real or pattern, not %s",
                    slice_excerpt(self->words[3]).text);
    return self->is_mirrored || word_is(self, 4, "general") ||
           FAIL(error, ERROR_INPUT,
                "the symmetry must be general, symmetric, hermitian or skew-symmetric");
}

static bool read_count(Market *self, size_t index, size_t least, size_t most, const char *what,
                       size_t *count, Error *error) {
    entry_read(&self->entry, self->words[index], MARK_POINT);
    *count = (size_t)self->entry.plain;
    return (self->entry.is_plain && *count >= least && *count <= most) ||
           FAIL(error, ERROR_INPUT, "%s must be from %zu to %zu, not '%s'", what, least, most,
                slice_excerpt(self->words[index]).text);
}

// Reads the line of sizes, and sets `*count` to the number of entries that follow.
static bool read_size(Market *self, size_t *count, Error *error) {
    size_t n, columns;
    if (!next_words(self, false) || self->word_count != 2U + self->is_sparse)
        return FAIL(error, ERROR_INPUT, "expected the numbers of rows and columns%s",
                    self->is_sparse ? " and of entries" : "");
    if (!read_count(self, 0, 1, MOST_ORDER, "the rows", &n, error) ||
        !read_count(self, 1, 1, MOST_ORDER, "the columns", &columns, error))
        return false;
    if (n != columns)
        return FAIL(error, ERROR_INPUT, "the matrix is not square: it is %zu by %zu", n, columns);
    *count = !self->is_mirrored ? n * n : n * (self->is_skew ? n - 1 : n + 1) / 2;
    self->order = n, self->places = calloc(n * n, sizeof(Place));
    return (self->places || FAIL_MEMORY(error)) &&
           (!self->is_sparse || read_count(self, 2, 0, MOST_ENTRIES, "the entries", count, error));
}

static bool is_zero(Market *self, Slice text) {
    entry_read(&self->entry, text, MARK_POINT);
    return self->entry.kind == ENTRY_NUMBER && !mpq_sgn(entry_as_fraction(&self->entry));
}

// SciPy writes an entry more than once to mean the sum. An entry that is given on both sides of the
// diagonal could as well be meant once.
static bool place(Market *self, size_t row, size_t column, Error *error) {
    static const char one[] = "1";
    Place *own = &self->places[row * self->order + column];
    Slice text = self->is_pattern ? (Slice){one, one + 1} : self->words[self->word_count - 1];
    if (own->line && (self->is_pattern || own->is_mirror))
        return FAIL(error, ERROR_INPUT, "the entry is ambiguous, as line %zu gives it too",
                    own->line);
    if (self->is_skew && row == column && !is_zero(self, text))
        return FAIL(error, ERROR_INPUT, "a skew-symmetric matrix has only zeros on its diagonal");
    if (own->line) {
        if (!LIST_PUSH(&self->repeated, *own)) return FAIL_MEMORY(error);
        notes_add(self->notes, LOG_INFO, self->line,
                  text_of("is added to line %zu, which gives the same entry", own->line));
    }
    *own = (Place){text, self->line, false, own->line ? (uint32_t)self->repeated.count : 0};
    if (self->is_mirrored && row != column)
        self->places[column * self->order + row] = (Place){text, own->line, true, own->earlier};
    return true;
}

// A dense matrix comes by columns.
static bool read_entries(Market *self, size_t count, Error *error) {
    size_t n = self->order, words = self->is_sparse ? 3U - self->is_pattern : 1;
    for (size_t i = 0, row = self->is_skew, column = 0; i < count; i++) {
        if (!next_words(self, false))
            return FAIL(error, ERROR_INPUT, "the file ends after %zu of its %zu entries", i, count);
        if (self->word_count != words)
            return FAIL(error, ERROR_INPUT, "expected %s",
                        words == 1   ? "one entry"
                        : words == 2 ? "a row and a column"
                                     : "a row, a column and an entry");
        if (self->is_sparse && !(read_count(self, 0, 1, n, "the row", &row, error) &&
                                 read_count(self, 1, 1, n, "the column", &column, error)))
            return false;
        if (!place(self, row - self->is_sparse, column - self->is_sparse, error)) return false;
        if (++row == n) column++, row = self->is_mirrored ? column + self->is_skew : 0;
    }
    return !next_words(self, false) ||
           FAIL(error, ERROR_INPUT, "there are more than the %zu entries that were announced",
                count);
}

static bool read_place(Market *self, const Place *place, Error *error) {
    self->line = place->line;
    // The format has no thousands marks, so a comma would be a guess.
    if (memchr(place->text.begin, ',', (size_t)(place->text.end - place->text.begin)))
        return FAIL(error, ERROR_INPUT, "'%s' has a comma, and this format takes decimal points",
                    slice_excerpt(place->text).text);
    entry_read(&self->entry, place->text, MARK_POINT);
    return true;
}

static bool pack_place(Market *self, const Place *place, Packer *packer, Error *error) {
    if (!place->line) return packer_add(packer, 0, error);
    MatrixEntry *entry = &self->entry;
    bool is_negated = place->is_mirror && self->is_skew, is_sum = place->earlier;
    mpq_set_ui(self->sum, 0, 1);
    for (;; place = &self->repeated.items[place->earlier - 1]) {
        if (!read_place(self, place, error)) return false;
        if (entry->kind != ENTRY_NUMBER || !(is_sum || is_negated))
            return entry_pack(entry, place->text, packer, error);
        (is_negated ? mpq_sub : mpq_add)(self->sum, self->sum, entry_as_fraction(entry));
        // The packer refuses a sum that has grown too long.
        if (!place->earlier || mpz_sizeinbase(mpq_denref(self->sum), 2) > MOST_BITS)
            return packer_add_fraction(packer, self->sum, error);
    }
}

bool matrices_read_market(const char *text, Packer *packer, ReadNotes *notes, Error *error) {
    Market self = {.text = text, .notes = notes};
    mpq_inits(self.entry.fraction, self.sum, NULL);
    size_t count;
    bool ok = read_banner(&self, error) && read_size(&self, &count, error) &&
              read_entries(&self, count, error) && packer_begin(packer, self.order, error);
    for (size_t i = 0; ok && i < self.order * self.order; i++)
        ok = pack_place(&self, &self.places[i], packer, error);
    mpq_clears(self.entry.fraction, self.sum, NULL);
    free(self.places);
    free(self.repeated.items);
    return ok || fail_at_line(self.line, error);
}
