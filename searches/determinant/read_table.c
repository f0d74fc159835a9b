// Reads matrices that are written as rows of text, as they come from an editor, a spreadsheet or a
// program's print statement. It works out the separator and the decimal mark, and skips titles,
// headers, labels and comments.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "searches/determinant/read.h"

typedef struct {
    Packer *packer;
    MatrixEntry entry;
    size_t line;

    // These hold the current line. There is room for a label, and for one cell too many.
    char separator;
    Slice cells[MOST_ORDER + 2];
    size_t cell_count;

    // These describe the current matrix. `doubtful_title` is set if the title just above it might
    // have been meant as a row.
    size_t order, rows, first_line;
    bool has_labels; // The first column holds labels.
    Error doubtful_title;

    // The decimal mark is learnt from the first entry that shows it. Until then, entries like 1,234
    // are read as decimals. If that proves wrong, the whole text is read again.
    DecimalMark mark;
    bool guessed_point, guessed_comma, must_restart;
    Error ambiguity;
} Table;

static bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static Slice trim(Slice text, const char *at_begin, const char *at_end) {
    while (text.begin < text.end && (is_space(*text.begin) || strchr(at_begin, *text.begin)))
        text.begin++;
    while (text.begin < text.end && (is_space(text.end[-1]) || strchr(at_end, text.end[-1])))
        text.end--;
    return text;
}

static bool holds(Slice text, const char *part) {
    return memmem(text.begin, (size_t)(text.end - text.begin), part, strlen(part));
}

// A spreadsheet's #N/A or #DIV/0! is a cell, and not a comment.
static bool starts_comment(const char *at) {
    if (*at != '#') return at[0] == '/' && at[1] == '/';
    size_t capitals = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return !capitals || !at[capitals + 1] || !strchr("/!?", at[capitals + 1]);
}

// A % starts a comment only at the beginning of a line, since 5 % is not 5.
static Slice without_comment(Slice line) {
    const char *first = trim(line, "\"", "").begin;
    if (first < line.end && (*first == '%' || starts_comment(first)))
        return (Slice){line.begin, line.begin};
    if (!holds(line, "#") && !holds(line, "//")) return line;
    for (const char *at = line.begin; at < line.end; at++)
        if (starts_comment(at) && (at == line.begin || is_space(at[-1])))
            return (Slice){line.begin, at};
    return line;
}

static bool holds_unquoted_comma(Slice line) {
    bool is_quoted = false;
    for (const char *at = line.begin; at < line.end; at++) {
        is_quoted ^= *at == '"';
        if (*at == ',' && !is_quoted) return true;
    }
    return false;
}

// Returns the line's separator, where a space stands for any run of spaces and tabs.
static char separator_of(Slice line, bool was_mark_given) {
    if (holds(line, ";")) return ';';
    if (!holds(line, ",") || !holds_unquoted_comma(line)) return ' ';
    if (holds(line, ", ") || holds(line, ",\t")) return ',';
    return holds(line, "\t") || (was_mark_given && holds(line, " ")) ? ' ' : ',';
}

static void split(Table *self, Slice line) {
    self->cell_count = 0;
    for (const char *at = line.begin; at < line.end && self->cell_count < COUNT_OF(self->cells);) {
        const char *begin = at;
        for (bool is_quoted = false; at < line.end; at++) {
            is_quoted ^= *at == '"';
            if (!is_quoted && (self->separator == ' ' ? is_space(*at) : *at == self->separator))
                break;
        }
        Slice cell = {begin, at++};
        if (begin == cell.end && self->separator == ' ') continue;
        bool is_bare = begin<cell.end && * begin> '"' && cell.end[-1] > '"';
        self->cells[self->cell_count++] = is_bare ? cell : trim(cell, "\"", "\"");
    }
}

static bool is_word(Slice cell) {
    bool has_digit = false;
    for (const char *at = cell.begin; at < cell.end; at++) {
        if (isalpha((unsigned char)*at) || *at & 0x80) return true;
        has_digit |= isdigit((unsigned char)*at) != 0;
    }
    return !has_digit && cell.begin < cell.end;
}

// 12, 1O and 1+2i look like numbers, but "2 by 2" does not.
static bool looks_like_number(Slice cell) {
    cell = trim(cell, "+-.(", "");
    return cell.begin < cell.end && isdigit((unsigned char)*cell.begin) && !holds(cell, " ");
}

// A title or a header has at least as many words as numbers. After a title that holds a number, a
// line that begins with a number is taken as a row with a typing error in it, so that a whole
// matrix is not passed over.
static bool is_title(Table *self) {
    size_t words = 0, numbers = 0;
    Slice word = {0};
    for (const Slice *cell = self->cells; cell < self->cells + self->cell_count; cell++) {
        entry_read(&self->entry, *cell, self->mark);
        if (self->entry.kind == ENTRY_NOT_FINITE || self->entry.kind == ENTRY_TOO_LONG)
            return false;
        if (self->entry.kind == ENTRY_NUMBER || (is_word(*cell) && looks_like_number(*cell)))
            numbers++;
        else if (is_word(*cell))
            word = *cell, words++;
    }
    if (!words || words < numbers ||
        (self->doubtful_title.kind && looks_like_number(self->cells[0])))
        return false;
    self->doubtful_title.kind = ERROR_NONE;
    if (numbers)
        error_set(&self->doubtful_title, ERROR_INPUT, "line %zu: '%s' is not a number", self->line,
                  slice_excerpt(word).text);
    return true;
}

// Recognises the header that pandas gives a frame whose columns have no names: an empty cell, and
// then 0, 1, 2 and so on.
static bool counts_columns(Table *self) {
    for (size_t i = 1; i < self->cell_count; i++) {
        entry_read(&self->entry, self->cells[i], self->mark);
        if (!self->entry.is_plain || self->entry.plain != (int64_t)i - 1) return false;
    }
    return self->cell_count > 2 && self->cells[0].begin == self->cells[0].end;
}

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
    if (!self->ambiguity.kind && (entry->mark == MARK_COMMA) != (self->separator == ';'))
        error_set(&self->ambiguity, ERROR_INPUT,
                  "line %zu: '%s' is ambiguous, as its %s may mark decimals or thousands: give "
                  "--decimal point or --decimal comma",
                  self->line, slice_excerpt(cell).text,
                  entry->mark == MARK_COMMA ? "comma" : "point");
}

static bool add_entry(Table *self, Slice cell, Error *error) {
    if (self->separator == ',' && holds(cell, " "))
        return FAIL(error, ERROR_INPUT,
                    "'%s' is ambiguous, or not a number: if spaces part the entries, and commas "
                    "do not, give --decimal point or --decimal comma",
                    slice_excerpt(cell).text);
    entry_read(&self->entry, cell, self->mark);
    note_mark(self, cell);
    if (entry_pack(&self->entry, cell, self->packer, error)) return !self->must_restart;
    if (self->entry.kind == ENTRY_OTHER && self->mark &&
        holds(cell, self->mark == MARK_POINT ? "," : "."))
        error_set(error, ERROR_INPUT, "%s where the decimal mark is '%c'", error->message,
                  self->mark);
    return false;
}

static bool add_row(Table *self, Error *error) {
    size_t count = self->cell_count - self->has_labels;
    if (count > MOST_ORDER)
        return FAIL(error, ERROR_INPUT, "a row has over %d entries, which is the limit",
                    MOST_ORDER);
    if (!self->rows) self->order = count, self->first_line = self->line;
    if (!self->rows && !packer_begin(self->packer, count, error)) return false;
    if (count != self->order)
        return FAIL(error, ERROR_INPUT,
                    "the matrix is ragged: this row has %zu entries, and line %zu has %zu", count,
                    self->first_line, self->order);
    if (self->rows++ == self->order)
        return FAIL(error, ERROR_INPUT,
                    "the matrix from line %zu is not square: it has more rows than its %zu "
                    "columns (leave a blank line between matrices, and put # before a header of "
                    "numbers)",
                    self->first_line, self->order);
    for (size_t i = self->has_labels; i < self->cell_count; i++)
        if (!add_entry(self, self->cells[i], error)) return false;
    return true;
}

static bool end_matrix(Table *self, bool has_more, Error *error) {
    if (!self->rows) return true;
    if (self->rows + 1 == self->order && self->doubtful_title.kind)
        return FAIL(error, ERROR_INPUT, "%s, and without that row the matrix is not square",
                    self->doubtful_title.message);
    if (self->rows < self->order)
        return FAIL(error, ERROR_INPUT, "line %zu: the matrix is not square: it is %zu by %zu%s",
                    self->first_line, self->rows, self->order,
                    has_more ? text_of(", as the blank line %zu ends it", self->line).text : "");
    self->rows = 0, self->has_labels = false, self->doubtful_title.kind = ERROR_NONE;
    return true;
}

// A comment or a title after a matrix's last row ends it, as a blank line does.
static bool read_line(Table *self, Slice whole, bool was_mark_given, Error *error) {
    Slice uncommented = without_comment(whole), line = trim(uncommented, "[{", "]},;");
    bool is_between = self->rows == self->order || !self->rows;
    if (trim(line, "\",;", "").begin == line.end)
        return (!is_between && uncommented.end < whole.end) ||
               end_matrix(self, *whole.end && whole.end[1], error);
    self->separator = separator_of(line, was_mark_given);
    split(self, line);
    if (!is_between || !(counts_columns(self) || is_title(self)))
        return add_row(self, error) || self->must_restart || fail_at_line(self->line, error);
    self->rows = 0;
    // A header whose first cell is empty stands above a column of labels.
    self->has_labels = self->cell_count > 1 && (self->cells[0].begin == self->cells[0].end ||
                                                (*whole.begin == '\t' && holds(line, "\t")));
    return true;
}

static bool read_lines(Table *self, const char *text, bool was_mark_given, Blob *blob,
                       Error *error) {
    for (Slice line; !self->must_restart && text_next_line(&text, &line, &self->line);)
        if (!read_line(self, line, was_mark_given, error)) return false;
    if (self->must_restart || !end_matrix(self, false, error)) return false;
    // A last line with a number in it is more likely a mistyped row than a title.
    const Error *fault = self->ambiguity.kind ? &self->ambiguity : &self->doubtful_title;
    if (fault->kind) return *error = *fault, false;
    return packer_finish(self->packer, blob, error);
}

bool matrices_read_table(const char *text, DecimalMark mark, Blob *blob, Error *error) {
    Table *self = malloc(sizeof *self);
    if (!self) return FAIL_MEMORY(error);
    bool ok, was_mark_given = mark;
    do {
        *self = (Table){.packer = packer_open(error), .mark = mark};
        mpq_init(self->entry.fraction);
        ok = self->packer && read_lines(self, text, was_mark_given, blob, error);
        mpq_clear(self->entry.fraction);
        if (self->packer) packer_close(self->packer);
        mark = self->mark;
    } while (self->must_restart);
    free(self);
    return ok;
}
