// Works out the values of k, the GIMPS credit and the stages of a range of bit levels.
#include "gimps/levels.h"

#include <inttypes.h>
#include <math.h>

#include "common/math/number.h"

// A stage takes as many levels as fit in this many values of k, and at least one.
static const double STAGE_WORK = 1.155e12;

u128 levels_last_k(uint64_t p, unsigned bits) {
    return (u128_ones(LESSER(bits, 128)) >> 1) / p;
}

double levels_work(Levels levels) {
    return (double)(levels_last_k(levels.p, levels.hi) - levels_last_k(levels.p, levels.lo));
}

static double credit_of_level(uint64_t p, unsigned hi) {
    double weight = hi <= 62 ? 0.011160 : hi <= 64 ? 0.017832 : 0.016968;
    return 1680 / (double)p * ldexp(weight, (int)hi - 48);
}

double levels_credit(Levels levels, double work) {
    double credit = 0;
    for (unsigned hi = levels.lo + 1; hi <= levels.hi && work > 0; hi++) {
        double size = levels_work((Levels){levels.p, hi - 1, hi});
        credit += credit_of_level(levels.p, hi) * (work < size ? work / size : 1);
        work -= size;
    }
    return credit;
}

unsigned levels_stage_end(Levels levels) {
    unsigned end = levels.lo + 1;
    while (end < levels.hi && levels_work((Levels){levels.p, levels.lo, end + 1}) <= STAGE_WORK)
        end++;
    return end;
}

unsigned level_of_factor(const char *factor) {
    u128 value;
    return number_read_decimal(&factor, &value) ? u128_bits(value) : 0;
}

Text levels_text(Levels levels) {
    return text_of("M%" PRIu64 ", bits %u:%u", levels.p, levels.lo, levels.hi);
}
