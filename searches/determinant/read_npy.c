// Reads a NumPy .npy file that holds one matrix, or a stack of matrices along the first of three
// axes. A float is taken at its exact binary value.
#include <math.h>
#include <string.h>

#include "common/math/number.h"
#include "searches/determinant/read.h"

enum { MAGIC_BYTES = 8, MOST_HEADER_BYTES = 4096, MOST_AXES = 3 };

typedef struct {
    char kind; // The kind is NumPy's letter: b, i, u or f.
    size_t bytes;
    bool is_big_endian;
    size_t count, order;
    size_t strides[MOST_AXES]; // The entries between one matrix, row and column and the next.
    const unsigned char *data;
} Array;

// The header is the text of a Python dictionary. Returns what follows a key, or "" if it is
// missing.
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool read_type(Array *self, const char *header, Error *error) {
    static const char *const known[] = {"b1", "i1", "i2", "i4", "i8", "u1",
                                        "u2", "u4", "u8", "f2", "f4", "f8"};
    const char *type = value_of(header, "descr");
    size_t length = strcspn(type, "'\"");
    for (size_t i = 0; length == 3 && strchr("<>|", *type) && i < COUNT_OF(known); i++) {
        if (strncmp(type + 1, known[i], 2) != 0) continue;
        self->is_big_endian = *type == '>', self->kind = type[1],
        self->bytes = (size_t)(type[2] - '0');
        return true;
    }
    return FAIL(error, ERROR_INPUT,
                "the array's type is '%s', not booleans, integers or floats of up to 64 bits "
                "(write longer integers as text)",
                slice_excerpt((Slice){type, type + length}).text);
}

static bool read_shape(Array *self, const char *header, Error *error) {
    const char *at = value_of(header, "shape"), *order = value_of(header, "fortran_order");
    u128 shape[MOST_AXES + 1];
    size_t axes = 0;
    for (at += *at == '('; axes <= MOST_AXES && number_read_decimal(&at, &shape[axes]); axes++)
        at += strspn(at, "L, ");
    if (*at != ')' || axes < 2 || axes > MOST_AXES || (*order != 'T' && *order != 'F'))
        return FAIL(error, ERROR_INPUT, "the array's shape must be (n, n) or (count, n, n)");
    u128 count = axes == 2 ? 1 : shape[0], n = shape[axes - 1];
    if (shape[axes - 2] != n)
        return FAIL(error, ERROR_INPUT, "the matrix is not square: it is %s by %s",
                    number_text(shape[axes - 2]).text, number_text(n).text);
    if (n > MOST_ORDER || count > MOST_MATRICES)
        return FAIL(error, ERROR_INPUT, "the limits are an order of %d, and %d matrices",
                    MOST_ORDER, MOST_MATRICES);
    self->count = (size_t)count, self->order = (size_t)n;
    const size_t by_rows[] = {self->order * self->order, self->order, 1},
                 by_columns[] = {1, self->count, self->count * self->order};
    memcpy(self->strides, *order == 'T' ? by_columns : by_rows, sizeof self->strides);
    return true;
}

static uint64_t read_unsigned(const unsigned char *at, size_t bytes, bool is_big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; i++) value = value << 8 | at[is_big_endian ? i : bytes - 1 - i];
    return value;
}

static bool read_header(Array *self, const unsigned char *bytes, size_t size, Error *error) {
    size_t start = MAGIC_BYTES + (size > MAGIC_BYTES && bytes[6] == 1 ? 2 : 4);
    size_t length =
        size < start ? SIZE_MAX : read_unsigned(bytes + MAGIC_BYTES, start - MAGIC_BYTES, false);
    if (length >= MOST_HEADER_BYTES || length > size - start)
        return FAIL(error, ERROR_INPUT, "the .npy header is damaged");
    char header[MOST_HEADER_BYTES] = "";
    memcpy(header, bytes + start, length);
    if (!read_type(self, header, error) || !read_shape(self, header, error)) return false;
    self->data = bytes + start + length;
    size_t expected = self->count * self->order * self->order * self->bytes,
           has = size - start - length;
    return has == expected ||
           FAIL(error, ERROR_INPUT, "the array should take %zu bytes, but %zu follow its header",
                expected, has);
}

// Decodes an IEEE 754 number of 2, 4 or 8 bytes. A double holds each of them exactly.
static double float_of(uint64_t bits, size_t bytes) {
    unsigned fraction_bits = bytes == 2   ? 10
                             : bytes == 4 ? 23
                                          : 52,
             sign_at = bytes == 2   ? 15
                       : bytes == 4 ? 31
                                    : 63;
    int top = (1 << (sign_at - fraction_bits)) - 1, exponent = (int)(bits >> fraction_bits) & top;
    uint64_t unit = (uint64_t)1 << fraction_bits, fraction = bits % unit + (exponent ? unit : 0);
    if (exponent == top) return NAN;
    double size = ldexp((double)fraction, GREATER(exponent, 1) - top / 2 - (int)fraction_bits);
    return bits >> sign_at ? -size : size;
}

static bool pack_entry(const Array *self, size_t index, mpq_t fraction, Packer *packer,
                       Error *error) {
    uint64_t bits =
        read_unsigned(self->data + index * self->bytes, self->bytes, self->is_big_endian);
    size_t unused = 64 - 8 * self->bytes;
    if (self->kind == 'i') return packer_add(packer, (int64_t)(bits << unused) >> unused, error);
    if (self->kind == 'b') return packer_add(packer, bits != 0, error);
    if (self->kind == 'u' && bits <= INT64_MAX) return packer_add(packer, (int64_t)bits, error);
    if (self->kind == 'u') {
        mpq_set_ui(fraction, bits, 1);
    } else {
        double value = float_of(bits, self->bytes);
        if (isnan(value)) return FAIL(error, ERROR_INPUT, "the entry is NaN or infinite");
        mpq_set_d(fraction, value);
    }
    return packer_add_fraction(packer, fraction, error);
}

static bool pack_matrix(const Array *self, size_t matrix, mpq_t fraction, Packer *packer,
                        Error *error) {
    if (!packer_begin(packer, self->order, error)) return false;
    for (size_t row = 0; row < self->order; row++)
        for (size_t column = 0; column < self->order; column++) {
            size_t index =
                matrix * self->strides[0] + row * self->strides[1] + column * self->strides[2];
            if (!pack_entry(self, index, fraction, packer, error))
                return FAIL(error, error->kind, "matrix %zu, row %zu, column %zu: %s", matrix + 1,
                            row + 1, column + 1, error->message);
        }
    return true;
}

bool matrices_read_npy(const unsigned char *bytes, size_t size, Packer *packer, Error *error) {
    Array array = {0};
    mpq_t fraction;
    mpq_init(fraction);
    bool ok = read_header(&array, bytes, size, error);
    for (size_t matrix = 0; ok && matrix < array.count; matrix++)
        ok = pack_matrix(&array, matrix, fraction, packer, error);
    mpq_clear(fraction);
    return ok;
}
