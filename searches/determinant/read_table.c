// Reads matrices that are written as text, as they come from an editor, a spreadsheet or a
// program's print statement. This file puts their rows together and works out the decimal mark.
// read_text.h lists the steps before it.
#include <stdlib.h>
#include <string.h>

#include "searches/determinant/read_text.h"

// What has been skipped since the last matrix, and might yet prove to have been data.
typedef struct {
    Piece last;                // This is the title just above, or has the kind PIECE_END.
    bool has_labels;           // That title is a header above a column of labels.
    Error as_row;              // It has a number, and this is its fault if it was meant as a row.
    bool has_prose;            // It has a word that could be no entry.
    size_t words, width, rows; // The last `rows` titles are alike in these figures of a Role.
    size_t width_above; // This is the width of the title above those, which may be their header.
    Remark first;       // This is the first of those, with a word from it.
    Error as_matrix;    // They make a square, labels aside, or stand in brackets, and this is their
                        // fault.
} Titles;

typedef struct {
    Packer *packer;
    ReadNotes *notes;
    MatrixEntry entry;
    Pieces pieces;
    Piece piece;
    Cells cells;
    Titles titles;

    // These describe the current matrix. A lone whole number may be meant as the next one's order.
    size_t order, rows;
    Piece first_row, last_row;
    bool has_labels, has_signs;
    int64_t lone_number;
    mpq_t factor;
    size_t factor_line; // This is 0 if the matrix has no scale factor.

    // The decimal mark is learnt from the first entry that shows it. Until then, entries like 1,234
    // are read as decimals. If that proves wrong, the whole text is read again.
    DecimalMark mark;
    bool guessed_point, guessed_comma, must_restart;
    Error ambiguity;
} Table;

static void note_mark(Table *self, Slice cell) {
    const MatrixEntry *entry = &self->entry;
    if (entry->kind != ENTRY_NUMBER || !entry->mark) return;
    if (!entry->is_guess) {
        self->mark = entry->mark, self->ambiguity.kind = ERROR_NONE;
        self->must_restart = entry->mark == MARK_POINT ? self->guessed_comma : self->guessed_point;
        return;
    }
    self->guessed_point |= entry->mark == MARK_POINT,
        self->guessed_comma |= entry->mark == MARK_COMMA;
    if (!self->ambiguity.kind && (entry->mark == MARK_COMMA) != (self->cells.separator == ';'))
        error_set(&self->ambiguity, ERROR_INPUT,
                  "line %zu: '%s' is ambiguous, as its %s may mark decimals or thousands: give "
                  "--decimal point or --decimal comma",
                  self->piece.line, slice_excerpt(cell).text,
                  entry->mark == MARK_COMMA ? "comma" : "point");
}

static bool add_entry(Table *self, Slice cell, Error *error) {
    MatrixEntry *entry = &self->entry;
    if (self->cells.separator == ',' && slice_holds(cell, " ") && !cell_is_word(cell))
        return FAIL(error, ERROR_INPUT,
                    "'%s' is ambiguous, or not a number: if spaces part the entries, and commas "
                    "do not, give --decimal point or --decimal comma",
                    slice_excerpt(cell).text);
    entry_read(entry, cell, self->mark);
    note_mark(self, cell);
    if (self->factor_line && entry->kind == ENTRY_NUMBER)
        mpq_mul(entry->fraction, entry_as_fraction(entry), self->factor);
    if (entry_pack(entry, cell, self->packer, error)) return !self->must_restart;
    if (entry->kind == ENTRY_OTHER && self->mark &&
        slice_holds(cell, self->mark == MARK_POINT ? "," : "."))
        error_set(error, ERROR_INPUT, "%s where the decimal mark is '%c'", error->message,
                  self->mark);
    return false;
}

static bool begin_matrix(Table *self, size_t order, Error *error) {
    if (order > 1 && self->lone_number == (int64_t)order)
        notes_add(self->notes, LOG_WARNING, self->first_row.line,
                  text_of("is read as a matrix of order 1. If it is the order of the next matrix, "
                          "put # before it"));
    if (self->has_labels)
        notes_add(self->notes, LOG_INFO, self->piece.line,
                  text_of("begins a matrix whose first column is taken as labels"));
    self->order = order, self->first_row = self->piece;
    return packer_begin(self->packer, order, error) || fail_at_line(self->piece.line, error);
}

static bool check_shape(const Table *self, size_t count, Error *error) {
    size_t line = self->piece.line, first = self->first_row.line;
    const Piece *shorter = count < self->order ? &self->piece : &self->first_row;
    if (count != self->order && shorter->ends_in_separator && self->cells.separator != ' ')
        return FAIL(error, ERROR_INPUT,
                    "line %zu: an entry is empty at the end of the row (write 0 for zero)",
                    shorter->line);
    if (count != self->order)
        return FAIL(
            error, ERROR_INPUT,
            "line %zu: the matrix is ragged: this row has %zu entries, and line %zu has %zu", line,
            count, first, self->order);
    return self->rows < self->order ||
           FAIL(error, ERROR_INPUT,
                "line %zu: the matrix from line %zu is not square: it has more rows than its %zu "
                "columns%s (leave a blank line between matrices, and put # before a header of "
                "numbers)",
                line, first, self->order, self->has_labels ? " and its labels" : "");
}

static bool add_row(Table *self, Error *error) {
    Cells *cells = &self->cells;
    if (self->has_signs)
        cells_split_signs(cells, self->piece.text);
    else
        cells_split(cells, self->piece.text, self->pieces.mark, self->has_labels);
    size_t count = cells->count - self->has_labels;
    if (count > MOST_ORDER)
        return FAIL(error, ERROR_INPUT, "line %zu: a row has over %d entries, which is the limit",
                    self->piece.line, MOST_ORDER);
    if (!(self->rows ? check_shape(self, count, error) : begin_matrix(self, count, error)))
        return false;
    self->rows++, self->last_row = self->piece;
    for (size_t i = self->has_labels; i < cells->count; i++)
        if (!add_entry(self, cells->items[i], error))
            return !self->must_restart && fail_at_line(self->piece.line, error);
    self->lone_number = count == 1 && self->entry.is_plain ? self->entry.plain : 0;
    return true;
}

static bool end_matrix(Table *self, Error *error) {
    const Piece *piece = &self->piece;
    Titles *titles = &self->titles;
    if (!self->rows) return true;
    if (self->rows + 1 == self->order && titles->as_row.kind)
        return FAIL(error, ERROR_INPUT, "%s, and without that row the matrix is not square",
                    titles->as_row.message);
    bool is_cut = piece->kind == PIECE_BLANK && *self->pieces.rest;
    if (self->rows < self->order)
        return FAIL(error, ERROR_INPUT, "line %zu: the matrix is not square: it is %zu by %zu%s",
                    self->first_row.line, self->rows, self->order,
                    is_cut ? text_of(", as the blank line %zu ends it", piece->line).text : "");
    self->rows = self->factor_line = 0;
    titles->last.kind = PIECE_END, titles->has_labels = false, titles->width = 0;
    titles->as_row.kind = titles->as_matrix.kind = ERROR_NONE;
    return true;
}

// Titles that could be a matrix of letters or of TRUE and FALSE are refused, unless rows follow
// directly and so show them to be headers.
static void skip_title(Table *self, Role role) {
    Titles *titles = &self->titles;
    const Piece *piece = &self->piece;
    notes_skip(self->notes, piece->line, piece->whole);
    titles->rows =
        role.words == titles->words && role.width == titles->width ? titles->rows + 1 : 1;
    if (titles->rows == 1) titles->width_above = titles->width;
    titles->words = role.words, titles->width = role.width, titles->has_prose = role.has_prose;
    titles->has_labels = role.has_labels || (titles->has_labels && !role.has_prose &&
                                             titles->last.line + 1 == piece->line);
    titles->last = *piece;
    titles->as_row.kind = ERROR_NONE;
    Text word = role.detail.begin ? slice_excerpt(role.detail) : (Text){""};
    if (titles->rows == 1 || piece->kind == PIECE_ROW) titles->first = (Remark){piece->line, word};
    if (role.has_number)
        error_set(&titles->as_row, ERROR_INPUT, "line %zu: '%s' is not a number", piece->line,
                  word.text);
    size_t order = role.width - (role.width > 2 && role.width == titles->width_above + 1);
    if (!titles->as_matrix.kind &&
        (piece->kind == PIECE_ROW || (order > 1 && titles->rows == order)))
        error_set(&titles->as_matrix, ERROR_INPUT,
                  "line %zu: '%s' is not a number, though it stands in what looks like a matrix "
                  "(put # before a title)",
                  titles->first.line, titles->first.text.text);
}

static bool set_factor(Table *self, Slice number, Error *error) {
    MatrixEntry *entry = &self->entry;
    entry_read(entry, number, self->mark);
    note_mark(self, number);
    if (entry->kind != ENTRY_NUMBER || self->factor_line)
        return FAIL(error, ERROR_INPUT,
                    "line %zu: '%s' would change a matrix, and is not understood (a scale factor "
                    "stands once, above its matrix, as in: 1.0e+03 *)",
                    self->piece.line, slice_excerpt(self->piece.text).text);
    mpq_set(self->factor, entry_as_fraction(entry));
    self->factor_line = self->piece.line;
    notes_add(self->notes, LOG_INFO, self->piece.line,
              text_of("multiplies the matrix below it by %s", slice_excerpt(number).text));
    return !self->must_restart;
}

// A label and a typing error can make a row look like a title. The next row's label shows it up.
static bool is_below_mistyped_row(Table *self) {
    if (!self->titles.as_row.kind) return false;
    cells_split(&self->cells, self->titles.last.text, self->pieces.mark, false);
    size_t above = self->cells.count;
    cells_split(&self->cells, self->piece.text, self->pieces.mark, false);
    Slice first = *self->cells.items;
    return above > 2 && above == self->cells.count && cell_is_word(first) &&
           !cell_looks_like_number(first);
}

// Reads a piece that stands where a matrix could begin. After a title that holds a number, a line
// that begins with a number is taken as a row with a typing error in it.
static bool read_between(Table *self, Error *error) {
    const Titles *titles = &self->titles;
    bool is_first = !self->rows, follows_signs = !is_first && self->has_signs;
    if (follows_signs && signs_count(self->piece.text) == self->order) return add_row(self, error);
    const Surroundings around = {self->pieces,
                                 is_first ? titles->last : (Piece){0},
                                 is_first && titles->has_labels,
                                 &self->cells,
                                 &self->entry,
                                 self->mark};
    Role role = role_of(self->piece, &around);
    if (role.kind == ROLE_TITLE && !role.has_labels && is_first && titles->as_row.kind &&
        cell_looks_like_number(*self->cells.items))
        role.kind = ROLE_ROW;
    if (role.kind == ROLE_SIGNS && signs_count(self->piece.text) == 1)
        return FAIL(error, ERROR_INPUT,
                    "line %zu: a lone sign is ambiguous (write 1 or -1, or put # before it)",
                    self->piece.line);
    if (role.kind == ROLE_ROW && !role.has_labels && is_first && is_below_mistyped_row(self))
        return *error = titles->as_row, false;
    if (role.kind == ROLE_ROW && !is_first) return add_row(self, error);
    if (!end_matrix(self, error)) return false;
    if (role.kind == ROLE_FACTOR) return set_factor(self, role.detail, error);
    if (role.kind == ROLE_TITLE || role.kind == ROLE_SIZE) return skip_title(self, role), true;
    self->has_labels = role.has_labels, self->has_signs = role.kind == ROLE_SIGNS;
    self->titles.as_matrix.kind = ERROR_NONE;
    return add_row(self, error);
}

// Triplets of a row, a column and an entry would pass for a matrix of order 3.
static bool check_comment(Slice comment, size_t line, Error *error) {
    if (slice_holds(comment, "type: sparse"))
        return FAIL(error, ERROR_INPUT,
                    "line %zu: Octave's sparse format is not read (save full(S) instead)", line);
    return !slice_holds(comment, "MatrixMarket matrix ") ||
           FAIL(error, ERROR_INPUT, "line %zu: a Matrix Market banner must be the first line",
                line);
}

// A blank line within a matrix is passed over if a row of the right length follows, unless the rows
// above it could be one of several equal blocks. PARI leaves one after each row in brackets.
static bool is_stray_blank(Table *self) {
    Pieces after = self->pieces;
    Piece next = pieces_next(&after);
    if (next.kind == PIECE_BLANK || (next.kind == PIECE_ROW && self->last_row.kind == PIECE_ROW))
        return true;
    if (next.kind != PIECE_LINE || (self->rows > 1 && self->order % self->rows == 0)) return false;
    cells_split(&self->cells, next.text, after.mark, self->has_labels);
    size_t count = self->has_signs ? signs_count(next.text) : self->cells.count - self->has_labels;
    if (count == self->order)
        notes_add(self->notes, LOG_WARNING, self->piece.line,
                  text_of("is blank, but the matrix above it is short of rows, and so goes on"));
    return count == self->order;
}

// A comment or a title after a matrix's last row ends it, as a blank line does.
static bool read_piece(Table *self, Error *error) {
    const Piece *piece = &self->piece;
    bool is_inside = self->rows && self->rows < self->order;
    if (piece->kind == PIECE_FORMULA)
        return FAIL(error, ERROR_INPUT, "line %zu: '%s' beside a bracket is not understood",
                    piece->line, slice_excerpt(slice_strip(piece->text, "", "")).text);
    if (!is_inside && (piece->kind == PIECE_COMMENT || piece->kind == PIECE_LINE) &&
        !check_comment(piece->whole, piece->line, error))
        return false;
    if (piece_has_text(*piece)) return is_inside ? add_row(self, error) : read_between(self, error);
    if (piece->kind == PIECE_COMMENT) notes_skip(self->notes, piece->line, piece->whole);
    if (is_inside && piece->kind == PIECE_COMMENT) return true;
    if (is_inside && piece->kind == PIECE_BLANK && is_stray_blank(self)) return true;
    if (self->titles.as_matrix.kind) return *error = self->titles.as_matrix, false;
    return end_matrix(self, error);
}

static bool read_pieces(Table *self, Blob *blob, Error *error) {
    do {
        self->piece = pieces_next(&self->pieces);
        if (!read_piece(self, error)) return false;
    } while (self->piece.kind != PIECE_END);
    if (self->ambiguity.kind) return *error = self->ambiguity, false;
    // A last line with a number in it, and no real word, is more likely a mistyped row.
    if (self->titles.as_row.kind && !self->titles.has_prose)
        return *error = self->titles.as_row, false;
    if (self->factor_line)
        return FAIL(error, ERROR_INPUT, "line %zu: no matrix follows this scale factor",
                    self->factor_line);
    return packer_finish(self->packer, blob, error);
}

bool matrices_read_table(const char *text, DecimalMark mark, Blob *blob, ReadNotes *notes,
                         Error *error) {
    Table *self = malloc(sizeof *self);
    if (!self) return FAIL_MEMORY(error);
    const Pieces start = {.rest = text, .mark = mark};
    bool ok;
    do {
        *notes = (ReadNotes){0};
        *self =
            (Table){.packer = packer_open(error), .notes = notes, .pieces = start, .mark = mark};
        mpq_inits(self->entry.fraction, self->factor, NULL);
        ok = self->packer && read_pieces(self, blob, error);
        mpq_clears(self->entry.fraction, self->factor, NULL);
        if (self->packer) packer_close(self->packer);
        mark = self->mark;
    } while (self->must_restart);
    free(self);
    return ok;
}
