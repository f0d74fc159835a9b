// Cuts a text into pieces. Most lines are one piece each. Programs print matrices in brackets, as
// [[2, 7], [1, 8]], [2 7; 1 8] or {{2, 7}, {1, 8}}, and one rule reads them all: a row ends at a
// closing bracket, a semicolon or the end of a line, and a matrix ends where its own bracket
// closes.
#include <ctype.h>
#include <string.h>

#include "searches/determinant/read_text.h"

#define OPENERS "[{("
#define CLOSERS "]})"
#define BLANKS " \t\n"

static bool is_opener(char c) {
    return c && strchr(OPENERS, c);
}

static bool is_closer(char c) {
    return c && strchr(CLOSERS, c);
}

// The slice must end at the end of a line or at a comment.
static const char *next_bracket(Slice text) {
    const char *found = text.begin + strcspn(text.begin, OPENERS CLOSERS "\n");
    return LESSER(found, text.end);
}

// A spreadsheet's #N/A or #DIV/0! is a cell, and not a comment.
static bool starts_comment(const char *at) {
    if (*at != '#') return at[0] == '/' && at[1] == '/';
    size_t capitals = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return !capitals || !at[capitals + 1] || !strchr("/!?", at[capitals + 1]);
}

// PARI numbers its answers, as in "%1 = [2, 7; 1, 8]".
static bool is_numbered_answer(const char *percent) {
    const char *after = percent + 1 + strspn(percent + 1, "0123456789");
    return after > percent + 1 && (!strncmp(after, " = [", 4) || !strncmp(after, " = Mat(", 7));
}

// A % starts a comment only at the beginning of a line, since 5 % is not 5.
static Slice without_comment(Slice line) {
    const char *first = slice_strip(line, "\"", "").begin;
    if (first < line.end && (*first == '%' ? !is_numbered_answer(first) : starts_comment(first)))
        return (Slice){line.begin, line.begin};
    if (!slice_holds(line, "#") && !slice_holds(line, "//")) return line;
    for (const char *at = line.begin + 1; at < line.end; at++)
        if (starts_comment(at) && isspace((unsigned char)at[-1])) return (Slice){line.begin, at};
    return line;
}

// Says whether the text before a bracket leaves the matrix as it is, as "A = np.array" does.
static bool is_name(Slice text) {
    static const char *const functions[] = {
        "",       "array",      "asarray",         "tensor",    "mat", "matrix",
        "matdet", "matrixform", "immutablematrix", "dataframe", "det", NULL};
    text = slice_strip(text, ",;", "");
    const char *at = text.end;
    while (at > text.begin && isalpha((unsigned char)at[-1])) at--;
    if (!slice_is_among((Slice){at, text.end}, functions)) return false;
    while (at > text.begin && (isalpha((unsigned char)at[-1]) || at[-1] == '.')) at--;
    text = slice_strip((Slice){text.begin, at}, "", "");
    return slice_is_empty(text) || strchr("=:>?", text.end[-1]) ||
           (text.end - text.begin >= 2 && !strncmp(text.end - 2, "<-", 2));
}

// Says whether the text after a bracket leaves the matrix as it is, as ", dtype=int32" does.
static bool is_remark(Slice text) {
    text = slice_strip(text, "", ",;");
    return slice_is_empty(text) ||
           (*text.begin == ',' && (slice_holds(text, "=") || slice_holds(text, ":")));
}

// Tells a matrix's bracket from one in a title, such as "Entries in [-5, 5]" or "(a)".
static bool opens_matrix(Slice line, const char *opener) {
    Slice before = slice_strip((Slice){line.begin, opener}, ",", "");
    Slice inside = slice_strip((Slice){opener + 1, line.end}, "", "");
    Slice first = slice_strip(inside, OPENERS, ""), group = {inside.begin, next_bracket(inside)};
    const char *after_first = first.begin + strcspn(first.begin, BLANKS ",;]}");
    first.end = LESSER(first.end, after_first);
    if (slice_is_empty(inside))
        return *opener != '(' && (is_name(before) || !isalnum((unsigned char)before.end[-1]));
    if (is_opener(*inside.begin)) return !cell_is_prose(first) || slice_holds(inside, ",");
    bool is_one_entry = group.begin + strcspn(group.begin, " \t,;") >= group.end;
    if (group.end == line.end && is_one_entry && !is_name(before)) return false;
    if (group.end == line.end || is_opener(*group.end) || slice_holds(group, ";"))
        return *opener != '(' && !cell_is_prose(first);

    // This bracket holds one row, and closes on the same line.
    Slice after = slice_strip((Slice){group.end, line.end}, CLOSERS ",;", "");
    if (!cell_looks_like_number(
            slice_strip((Slice){first.begin, LESSER(first.end, group.end)}, "", "")) ||
        (!slice_is_empty(after) && !(*opener != '(' && is_opener(*after.begin))))
        return slice_is_empty(before) && slice_is_empty(group) && slice_is_empty(after);
    if (slice_is_empty(before)) return *opener != '(' || !is_one_entry;
    return is_one_entry &&
           (*opener == '(' ? before.end - before.begin >= 3 && !strncmp(before.end - 3, "Mat", 3)
                           : before.end[-1] == '=');
}

// Returns where the line's brackets begin to matter, or NULL if it is a plain line.
static const char *find_matrix(const Pieces *self, Slice line) {
    const char *at = next_bracket(line);
    if (self->depth && (at < line.end ? *at == ']' || *at == '}' : slice_holds(line, ";")))
        return line.begin;
    if (self->depth && at < line.end && at == line.begin && *at != '(') return at;
    for (; at < line.end; at = next_bracket((Slice){at + 1, line.end}))
        if (is_opener(*at) && opens_matrix(line, at)) return at;
    return NULL;
}

static Piece piece_of(const Pieces *self, PieceKind kind, Slice text) {
    return (Piece){.kind = kind, .text = text, .whole = self->whole, .line = self->line};
}

// NumPy wraps a long row, and JSON may have one entry on each line. So a bracket that is one of
// several within another holds one row, however many lines that takes.
static bool take_wrapped_row(Pieces *self, Piece *piece) {
    const char *begin = self->unread.begin, *end = begin + strcspn(begin, OPENERS CLOSERS ";");
    if (self->depth < 2 || !is_opener(self->last_bracket) || self->is_named || !is_closer(*end) ||
        end < self->whole.end ||
        (self->is_first_child && is_closer(end[1 + strspn(end + 1, BLANKS)])))
        return false;
    *piece = piece_of(self, PIECE_ROW, slice_strip((Slice){begin, end}, "", ","));
    while (self->whole.end < end) text_next_line(&self->rest, &self->whole, &self->line);
    self->unread = without_comment((Slice){end, self->whole.end});
    return true;
}

// A semicolon in brackets parts rows, unless a row would be one entry, as in [1,5; 2].
static const char *end_of_row(const Pieces *self, Slice text) {
    const char *first_end = NULL, *separators = self->mark == MARK_COMMA ? " \t;\n" : " \t,;\n";
    for (Slice rest = text; !slice_is_empty(rest) && !(first_end && self->rows);) {
        const char *semicolon = memchr(rest.begin, ';', (size_t)(rest.end - rest.begin));
        Slice row = slice_strip((Slice){rest.begin, semicolon ? semicolon : rest.end}, "", "");
        if (!slice_is_empty(row) && row.begin + strcspn(row.begin, separators) >= row.end)
            return text.end;
        rest.begin = semicolon ? semicolon + 1 : rest.end;
        if (!first_end) first_end = rest.begin;
    }
    return first_end;
}

// These three read on in a line with brackets, and return true if they have made a piece.
static bool take_opener(Pieces *self, const char *opener, Piece *piece) {
    Slice before = slice_strip((Slice){self->unread.begin, opener}, ",;", ",;");
    self->is_named = !slice_is_empty(before);
    self->is_first_child = is_opener(self->last_bracket);
    self->depth += *opener != '(';
    self->last_bracket = *opener, self->rows = 0, self->unread.begin = opener + 1;
    *piece = piece_of(self, is_name(before) ? PIECE_BREAK : PIECE_FORMULA, before);
    return self->is_named;
}

static bool take_row(Pieces *self, Slice text, Piece *piece) {
    if (!take_wrapped_row(self, piece)) {
        self->unread.begin = text.end = end_of_row(self, text);
        *piece = piece_of(self, PIECE_ROW, slice_strip(text, "", ",;"));
    }
    if (slice_is_empty(piece->text)) return false;
    self->last_bracket = 0, self->rows++;
    return true;
}

static bool take_closer(Pieces *self, Piece *piece) {
    char closer = *self->unread.begin++;
    bool ends_matrix = is_closer(self->last_bracket) || self->rows > 1;
    self->depth -= closer != ')' && self->depth;
    self->last_bracket = closer;
    Slice after = {self->unread.begin, next_bracket(self->unread)};
    if (after.end < self->unread.end && is_opener(*after.end)) after.end = after.begin;
    self->unread.begin = after.end;
    *piece = piece_of(self, is_remark(after) ? PIECE_BREAK : PIECE_FORMULA, after);
    return ends_matrix || piece->kind == PIECE_FORMULA;
}

static bool take_bracketed(Pieces *self, Piece *piece) {
    Slice text = {self->unread.begin, next_bracket(self->unread)};
    if (text.end < self->unread.end && is_opener(*text.end))
        return take_opener(self, text.end, piece);
    if (!slice_is_empty(text)) return take_row(self, text, piece);
    return take_closer(self, piece);
}

// R numbers its rows, as in "[1,]".
static Slice without_row_number(Slice line) {
    const char *after = line.begin + (*line.begin == '[');
    after += strspn(after, "0123456789");
    return *line.begin == '[' && !strncmp(after, ",]", 2) && after + 2 < line.end &&
                   isspace((unsigned char)after[2])
               ? (Slice){after + 2, line.end}
               : line;
}

// R numbers its columns too, as in "[,1] [,2]". That line is skipped as a comment is.
static bool is_column_numbers(Slice line) {
    return !strncmp(line.begin, "[,1]", 4) &&
           line.begin + strspn(line.begin, "[,] \t0123456789") >= line.end;
}

static bool begin_line(Pieces *self, Piece *piece) {
    if (!text_next_line(&self->rest, &self->whole, &self->line))
        return *piece = piece_of(self, PIECE_END, self->whole), true;
    Slice uncommented = without_comment(self->whole);
    Slice line = without_row_number(slice_strip(uncommented, "", ""));
    if (is_column_numbers(line)) return *piece = piece_of(self, PIECE_COMMENT, line), true;
    const char *start = find_matrix(self, line);
    if (start) {
        self->unread = line;
        if (is_opener(*start) && take_opener(self, start, piece)) return true;
        if (!slice_is_empty(self->unread) || !take_wrapped_row(self, piece)) return false;
        return self->last_bracket = 0, true;
    }
    *piece = piece_of(self, PIECE_LINE, slice_strip(line, "[{|", "]},;|\\"));
    piece->ends_in_separator = piece->text.end < line.end && strchr(",;", line.end[-1]);
    if (slice_is_empty(slice_strip(piece->text, "\",;", "")))
        piece->kind = uncommented.end < self->whole.end ? PIECE_COMMENT : PIECE_BLANK;
    else
        self->last_bracket = 0, self->rows++;
    return true;
}

Piece pieces_next(Pieces *self) {
    Piece piece;
    while (
        !(slice_is_empty(self->unread) ? begin_line(self, &piece) : take_bracketed(self, &piece)))
        continue;
    return piece;
}

Piece pieces_next_past_comments(Pieces *self) {
    Piece piece;
    do piece = pieces_next(self);
    while (piece.kind == PIECE_COMMENT);
    return piece;
}
