// The steps by which a text becomes matrices. A line is skipped only if it cannot be data, and is
// then reported. Whatever is doubtful is refused.
//
//     read_pieces.c   cuts the text into pieces: lines, comments, and the rows within brackets
//     read_cells.c    cuts a piece into cells
//     read_roles.c    says what a piece is for: a row, a title, a scale factor and so on
//     read_table.c    puts the rows together, and checks each matrix's shape
#pragma once

#include "searches/determinant/read.h"

typedef enum {
    PIECE_END,
    PIECE_BLANK,
    PIECE_COMMENT,
    PIECE_LINE,
    PIECE_ROW,     // This is one row of a matrix that is written in brackets.
    PIECE_BREAK,   // A matrix's own bracket closes here, or its name comes.
    PIECE_FORMULA, // This stands beside a bracket, and could change the matrix, as "2 *" does.
} PieceKind;

typedef struct {
    PieceKind kind;
    Slice text;  // This lacks any comment, outer blanks and final separators.
    Slice whole; // This is the whole line that the piece begins in.
    size_t line;
    bool ends_in_separator;
} Piece;

// Start with only `rest` and `mark` set. A copy reads ahead without moving the original.
typedef struct {
    const char *rest; // These are the lines that have not been begun.
    DecimalMark mark; // This is the mark that the user gave, if any.
    Slice whole;
    size_t line;

    Slice unread;        // This is what is left of a line that has a matrix in brackets.
    size_t depth;        // This counts the open brackets and braces.
    size_t rows;         // This counts the rows since the last bracket opened.
    char last_bracket;   // This is 0 once a row has come since.
    bool is_first_child; // The last bracket opened directly inside another.
    bool is_named;       // The last bracket opened after a name.
} Pieces;

Piece pieces_next(Pieces *self);
Piece pieces_next_past_comments(Pieces *self);

static inline bool piece_has_text(Piece piece) {
    return piece.kind == PIECE_LINE || piece.kind == PIECE_ROW;
}

// There is room for a label, and for one cell too many.
typedef struct {
    char separator; // A space stands for any run of spaces and tabs.
    Slice items[MOST_ORDER + 2];
    size_t count;
} Cells;

// `given` is the decimal mark that the user gave, if any. If `has_label` is set, the first cell may
// hold spaces.
void cells_split(Cells *self, Slice text, DecimalMark given, bool has_label);

// Makes a cell of each character in a row of signs, with 1 for + and -1 for -.
void cells_split_signs(Cells *self, Slice text);

// Removes blanks, and the given characters, from the two ends.
Slice slice_strip(Slice text, const char *at_begin, const char *at_end);
bool slice_holds(Slice text, const char *part);
bool slice_is_among(Slice text, const char *const *names); // NULL ends the names. Case is ignored.

static inline bool slice_is_empty(Slice text) {
    return text.begin == text.end;
}

bool cell_is_word(Slice cell);
bool cell_looks_like_number(Slice cell); // 12, 1O and 1+2i do, but "2 by 2" does not.
bool cell_is_prose(Slice cell);          // "Matrix" is, but x, TRUE and sin(x) could be entries.

typedef enum {
    ROLE_ROW,
    ROLE_SIGNS,  // This is a row of + and -.
    ROLE_FACTOR, // This multiplies or divides a matrix, as MATLAB's "1.0e+03 *" does.
    ROLE_SIZE,   // This gives the order of the matrix on the next line.
    ROLE_TITLE,  // This is a title, a header or a rule.
} RoleKind;

typedef struct {
    RoleKind kind;
    bool has_labels; // The row begins with a label, or the title is a header above labels.
    bool has_number, has_prose;
    size_t words, width; // A title has this many words, and this many in a row could be entries.
    // For a title this is its last word. For a factor it is the number, or empty if that is
    // unclear.
    Slice detail;
} Role;

// What role_of needs besides the piece. It uses the cells and the entry as scratch space.
typedef struct {
    Pieces after; // These are the pieces that follow.
    Piece above;  // This is the title on the line above. Its kind is PIECE_END if there is none.
    bool is_below_labelled_header;
    Cells *cells;
    MatrixEntry *entry;
    DecimalMark mark;
} Surroundings;

// Finds the role of a piece that stands where a matrix could begin.
Role role_of(Piece piece, const Surroundings *around);

// Returns how many entries a row of signs has, or 0 if the text is no such row.
size_t signs_count(Slice text);
#define SIGN_SEPARATORS " \t,;\""
