// Tests the Lucas ladders of the Fibonacci kernels. They are compiled for the host here, and
// compared with GMP at every width.
#include "kernels/fibonacci/fp64_ladder.h"
#include "kernels/fibonacci/integer_ladder.h"
#include "kernels/fibonacci/narrow_ladder.h"
#include "tests/unit/operands.h"

static void check_fibonacci(uint64_t n, const Progression *drawn, const uint64_t *residues) {
    for (int i = 0; i < POWER_LANES; i++) {
        u128 q = drawn->first + drawn->index[i] * drawn->stride;
        if (residues[i] != (uint64_t)five_fibonacci(n, q))
            fail_msg("5 F(%s) mod %s is wrong", number_text(n).text, number_text(q).text);
    }
}

// Most rounds go to the widths where a kind of arithmetic ends.
TEST(lucas_ladders_agree_with_gmp_at_every_width) {
    Random random = random_seeded(8);
    for (unsigned most = 4; most <= 128; most++) {
        bool is_edge = most == NARROW_LEAST_BITS || most == 51 || most == 76 || most == 78 ||
                       most == 92 || most % 30 == 27 || most == 128;
        for (int round = 0; round < rounds(is_edge ? 100 : 4); round++) {
            unsigned least = round % 2 ? most : 4 + (unsigned)random_below(&random, most - 3);
            Progression drawn = draw_progression(&random, least, most);
            uint64_t n = draw_exponent(&random, 3) | 1, residues[POWER_LANES];
            LucasInteger integer = lucas_integer_plan(n, least);
            MontBase limbs = mont_base(drawn.first, drawn.stride);
            lucas_integer(&integer, &limbs, drawn.index, residues,
                          GREATER((int)(most + 32) / 30, 2));
            check_fibonacci(n, &drawn, residues);
            if (most <= lucas_fp64_max_bits(least)) {
                LucasFp64 plan = lucas_fp64_plan(n, least, most);
                Fp64Base base = fp64_base(&plan.arithmetic, drawn.first, drawn.stride);
                lucas_fp64(&plan, &base, drawn.index, residues);
                check_fibonacci(n, &drawn, residues);
            }
            if (most <= narrow_max_bits(least)) {
                LucasNarrow plan = lucas_narrow_plan(n, least, most);
                NarrowBase base = narrow_base(&plan.arithmetic, drawn.first, drawn.stride);
                lucas_narrow(&plan, &base, drawn.index, residues);
                check_fibonacci(n, &drawn, residues);
            }
            if (most <= lucas_mixed_max_bits(least)) {
                LucasMixed plan = lucas_mixed_plan(n, least);
                MixedBase base = mixed_base(drawn.first, drawn.stride);
                lucas_mixed(&plan, &base, drawn.index, residues);
                check_fibonacci(n, &drawn, residues);
            }
        }
    }
}
