// The form in which matrices are stored and sent: whole numbers, in words of 32 bits.
//
// A matrix begins with three words: its order, the words in an entry, and the words in its
// denominator. Its entries follow by rows, in two's complement, and then the denominator. Low words
// and low bytes come first. Each row has been multiplied by the least number that makes it whole,
// and the denominator is the product of those numbers. So a list of matrices has one packed form,
// however it was written.
#pragma once

#include <gmp.h>

#include "common/protocol/blob.h"

// The coordinator's own check of the largest order takes some seconds, and so does joining the
// residues of the longest determinant.
enum { MOST_ORDER = 2048, MOST_MATRICES = 1000000, MOST_BITS = 1 << 20 };

typedef struct {
    uint32_t order, width, denominator_width;
    const uint32_t *entries, *denominator;
} PackedMatrix;

// Reads the matrix at word `*at`, and moves past it. The blob may come from a stranger.
bool packed_next(const Blob *blob, size_t *at, PackedMatrix *matrix, Error *error);
void packed_entry(mpz_t entry, const PackedMatrix *matrix, size_t index);
void packed_denominator(mpz_t denominator, const PackedMatrix *matrix);

// A packer takes matrices entry by entry, by rows. Each call refuses input that passes a limit.
typedef struct Packer Packer;
Packer *packer_open(Error *error);
void packer_close(Packer *self);

bool packer_begin(Packer *self, size_t order, Error *error); // The matrix before must be complete.
bool packer_add(Packer *self, int64_t entry, Error *error);
// The fraction must be in lowest terms.
bool packer_add_fraction(Packer *self, const mpq_t entry, Error *error);

// Hands over all the packed matrices. It fails if there are none.
bool packer_finish(Packer *self, Blob *blob, Error *error);
