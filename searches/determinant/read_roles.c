// Decides what a piece is for, where a matrix could begin. A piece that is not clearly something
// else is a row, so that a mistake in it is refused and not passed over.
#include <ctype.h>
#include <string.h>

#include "searches/determinant/read_text.h"

// This many numbers in a row could be a whole matrix on one line.
enum { SMALLEST_MATRIX = 4 };

// Programs print these for a zero, or for an entry that is left out.
static const char *const PLACEHOLDERS[] = {".", "-", "+", "?", "_", "...", "·", "⋅", "—", NULL};

// A row with a typing error in it counts too, if it is mostly signs.
size_t signs_count(Slice text) {
    size_t signs = 0, zeros = 0, others = 0, signed_zeros = 0;
    for (const char *at = text.begin; at < text.end; at++) {
        if (*at >= '1' && *at <= '9') return 0;
        if (strchr(SIGN_SEPARATORS, *at)) continue;
        bool is_sign = *at == '+' || *at == '-';
        signs += is_sign, zeros += *at == '0', others += !is_sign && *at != '0';
        signed_zeros += is_sign && at[1] == '0' && (at == text.begin || !strchr("+-0", at[-1]));
    }
    bool is_mistyped = signs > 2 * others && slice_holds(text, "+") && !slice_holds(text, " ");
    return signs > signed_zeros && (!others || is_mistyped) ? signs + zeros + others : 0;
}

// These are drawn under titles and around tables: -----, +++++ and +---+---+.
static bool is_rule(Slice text) {
    bool has_plus = slice_holds(text, "+");
    return !slice_holds(text, "0") && (!has_plus || !slice_holds(text, "-") ||
                                       (*text.begin == '+' && text.end[-1] == '+' &&
                                        !slice_holds(text, "++") && !slice_holds(text, "+-+")));
}

// Lines that all look like rules are rows only if there are enough of them to make a square.
static bool begins_signs(Piece piece, Pieces after) {
    size_t order = signs_count(piece.text), rows = 0;
    for (; order && rows < LESSER(order, MOST_ORDER); rows++) {
        if (!piece_has_text(piece) || signs_count(piece.text) != order) return false;
        if (!is_rule(piece.text)) return true;
        do piece = pieces_next_past_comments(&after);
        while (piece.kind == PIECE_BLANK);
    }
    return order;
}

// Recognises "1.0e+03 *", and finds its number. "* 1000" and "/ 2" could belong to the matrix above
// or the one below, so they get no number.
static bool is_factor(Slice text, Slice *number) {
    static const char *const operators[] = {"*", "×", "/", "x ", " x"};
    const char *equals = memrchr(text.begin, '=', (size_t)(text.end - text.begin));
    if (equals) text = slice_strip((Slice){equals + 1, text.end}, "", "");
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        size_t length = strlen(operators[i]);
        if ((size_t)(text.end - text.begin) <= length) continue;
        Slice before = slice_strip((Slice){text.begin, text.end - length}, "(", ")");
        Slice after = slice_strip((Slice){text.begin + length, text.end}, "", "");
        *number = (Slice){text.begin, text.begin};
        if (!memcmp(text.begin, operators[i], length) && cell_looks_like_number(after)) return true;
        *number = before;
        if (i < 2 && !memcmp(text.end - length, operators[i], length) &&
            cell_looks_like_number(before))
            return true;
    }
    return false;
}

// Looks at the words of a line whatever parts them, and returns the most numbers in a row.
static size_t survey_words(Role *role, Slice text) {
    size_t entries = 0, numbers = 0, most_numbers = 0;
    for (Slice word = {text.begin, text.begin}; word.end < text.end;) {
        word = slice_strip((Slice){word.end, text.end}, ",;|&\\", "");
        const char *end = word.begin + strcspn(word.begin, " \t\n\f\v,;|&\\");
        word.end = LESSER(word.end, end);
        if (slice_is_empty(word)) break;
        const char *bracket = memrchr(word.begin, '(', (size_t)(word.end - word.begin));
        bool is_prose = cell_is_prose(word), is_entry = !is_prose && !slice_holds(word, "=");
        Slice last_part =
            slice_strip((Slice){bracket ? bracket : word.begin, word.end}, "[{\"", "");
        entries = is_entry ? entries + 1 : 0;
        numbers = is_entry && cell_looks_like_number(last_part) ? numbers + 1 : 0;
        role->has_prose |= is_prose, role->words++;
        role->width = GREATER(role->width, entries);
        most_numbers = GREATER(most_numbers, numbers);
    }
    return most_numbers;
}

// A title or a header has at least as many words as numbers.
static Role title_or_row(Piece piece, const Surroundings *around) {
    const Role row = {.kind = ROLE_ROW};
    Cells *cells = around->cells;
    cells_split(cells, piece.text, around->after.mark, false);
    Role role = {.kind = ROLE_TITLE};
    size_t words = 0, numbers = 0, placeholders = 0;
    for (const Slice *cell = cells->items; cell < cells->items + cells->count; cell++) {
        entry_read(around->entry, *cell, around->mark);
        EntryKind kind = around->entry->kind;
        if (kind == ENTRY_NOT_FINITE || kind == ENTRY_TOO_LONG) return row;
        if (kind == ENTRY_NUMBER || (cell_is_word(*cell) && cell_looks_like_number(*cell)))
            numbers++;
        else if (cell_is_word(*cell))
            role.detail = *cell, words++, placeholders += slice_is_among(*cell, PLACEHOLDERS);
    }
    role.has_number = numbers;
    if (!words || words < numbers || (numbers && placeholders == words)) return row;
    return survey_words(&role, piece.text) >= SMALLEST_MATRIX ? row : role;
}

static bool is_number(Slice cell, int64_t number, const Surroundings *around) {
    entry_read(around->entry, cell, around->mark);
    return around->entry->is_plain && around->entry->plain == number;
}

static bool is_label(Slice cell, const Surroundings *around) {
    entry_read(around->entry, cell, around->mark);
    return around->entry->kind == ENTRY_OTHER && cell_is_word(cell) &&
           !cell_looks_like_number(cell) && !slice_is_among(cell, PLACEHOLDERS);
}

// Returns the order of the table that begins at `piece`, if that has one column too many and the
// first holds words, or else 0. If `may_count` is set, it may hold 0, 1, 2 or 1, 2, 3 instead.
static size_t labelled_order(Piece piece, Pieces after, bool may_count,
                             const Surroundings *around) {
    Cells *cells = around->cells;
    size_t order = 0;
    int64_t first = -1;
    Text above = {""};
    bool has_two_labels = false; // A column that is all one word is more likely an unknown.
    for (size_t row = 0; !row || row < order; row++, piece = pieces_next_past_comments(&after)) {
        while (row && piece.kind == PIECE_BLANK) piece = pieces_next_past_comments(&after);
        if (!piece_has_text(piece)) return 0;
        cells_split(cells, piece.text, after.mark, true);
        if (!row) order = cells->count - 1;
        if (!row && may_count)
            first = is_number(*cells->items, 0, around)   ? 0
                    : is_number(*cells->items, 1, around) ? 1
                                                          : -1;
        if (order < 2 || !(first < 0 ? is_label(*cells->items, around)
                                     : is_number(*cells->items, first + (int64_t)row, around)))
            return 0;
        Text label = slice_excerpt(*cells->items);
        has_two_labels |= row && strcmp(label.text, above.text) != 0, above = label;
    }
    if (!has_two_labels) return 0;
    return first >= 0 && piece_has_text(piece) &&
                   cell_looks_like_number((Slice){piece.text.begin, piece.text.begin + 1})
               ? 0
               : order;
}

static size_t indent_of(Piece piece) {
    return strspn(piece.whole.begin, " \t|");
}

// R and pandas leave the corner out, and then indent the header or quote the labels.
static bool lacks_corner(Piece header, Piece row) {
    return indent_of(header) > indent_of(row) ||
           (*header.text.begin == '"' && *row.text.begin == '"');
}

static bool has_empty_corner(Piece piece, const Cells *cells) {
    return cells->count > 1 && (slice_is_empty(*cells->items) ||
                                (*piece.whole.begin == '\t' && slice_holds(piece.text, "\t")));
}

// Recognises a header of numbers, such as pandas writes for columns that have no names.
static bool is_header_of_numbers(Piece piece, const Surroundings *around) {
    Cells *cells = around->cells;
    cells_split(cells, piece.text, around->after.mark, false);
    if (cells->count < 2) return false;
    bool is_empty = slice_is_empty(*cells->items), is_named = is_label(*cells->items, around);
    size_t corner = is_empty || is_named, order = cells->count - corner, counted = 0;
    int64_t first = is_number(cells->items[corner], 1, around);
    while (counted < order &&
           is_number(cells->items[corner + counted], first + (int64_t)counted, around))
        counted++;
    if (is_empty && !first && counted == order && order > 1) return true;
    if (counted < order && !is_empty && !has_empty_corner(piece, cells)) return false;
    Pieces after = around->after;
    Piece next = pieces_next_past_comments(&after);
    return piece_has_text(next) && (corner || lacks_corner(piece, next)) &&
           labelled_order(next, after, counted == order && !is_named, around) == order;
}

static bool begins_with_label(Piece piece, const Surroundings *around) {
    bool may_count = piece_has_text(around->above) && lacks_corner(around->above, piece);
    if (!may_count && isdigit((unsigned char)*piece.text.begin)) return false;
    size_t order = labelled_order(piece, around->after, may_count, around);
    if (!order || labelled_order(piece, around->after, false, around)) return order;
    cells_split(around->cells, around->above.text, around->after.mark, false);
    return around->cells->count == order;
}

// Recognises "3" or "3 3" directly above a row of three entries.
static bool is_size(Piece piece, const Surroundings *around) {
    Cells *cells = around->cells;
    cells_split(cells, piece.text, around->after.mark, false);
    entry_read(around->entry, *cells->items, around->mark);
    int64_t order = around->entry->is_plain ? around->entry->plain : 0;
    if (order <= (int64_t)cells->count || cells->count > 2 ||
        !is_number(cells->items[cells->count - 1], order, around))
        return false;
    Pieces after = around->after;
    Piece next = pieces_next(&after);
    if (!piece_has_text(next)) return false;
    if (begins_signs(next, after)) return signs_count(next.text) == (size_t)order;
    return title_or_row(next, around).kind == ROLE_ROW && cells->count == (size_t)order;
}

Role role_of(Piece piece, const Surroundings *around) {
    Slice number;
    if (begins_signs(piece, around->after)) return (Role){.kind = ROLE_SIGNS};
    if (is_factor(piece.text, &number)) return (Role){.kind = ROLE_FACTOR, .detail = number};
    Role role = title_or_row(piece, around);
    if (around->is_below_labelled_header && (role.kind == ROLE_ROW || role.has_number))
        return (Role){.kind = ROLE_ROW, .has_labels = true};
    if (role.kind == ROLE_TITLE) {
        role.has_labels = has_empty_corner(piece, around->cells);
        return role;
    }
    if (is_header_of_numbers(piece, around)) return (Role){.kind = ROLE_TITLE, .has_labels = true};
    if (is_size(piece, around)) return (Role){.kind = ROLE_SIZE};
    role.has_labels = begins_with_label(piece, around);
    return role;
}
