// Tests GIMPS's formats and arithmetic: result lines, credit, and the lines of worktodo.txt.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gimps/result_line.h"
#include "tests/unit/support.h"

#define ID "0123456789ABCDEF0123456789ABCDEF"
#define BARRETT "mfaktc", "0.24.1", "barrett76_mul32_gs", "CUDA 12.8 arch 9.0", "Linux"
#define MUL32 "mfaktc", "0.24.1", "75bit_mul32_gs", "CUDA 12.8 arch 8.6", "Windows"
#define PLAIN "mersenne_tf", "1.4", "", "", "Windows"
#define TWO_FACTORS "[\"298427651917591754167\", \"379176692620495788247\"]"

typedef struct {
    const char *checksum;
    Levels levels;
    const char *factors, *name, *version, *kernel, *details, *os, *timestamp;
} Vector;

// The first two were recorded from runs of mfaktc.
static const Vector VECTORS[] = {
    {"63C9832D", {82589933, 30, 70}, "[]", MUL32, "2026-07-26 02:33:30"},
    {"8723FB66",
     {48205429, 1, 70},
     "[\"504325198199\", \"2176310738837111\"]",
     MUL32,
     "2026-07-26 02:40:08"},
    {"E7807D0E", {66362159, 64, 68}, "[]", BARRETT, "2026-01-02 03:04:05"},
    {"E687A5E6", {55068203, 68, 69}, TWO_FACTORS, BARRETT, "2026-01-02 03:04:05"},
    {"393F0030", {100003, 1, 9}, "[]", "x", "1", "", "", "Linux", "2026-01-02 03:04:05"},
    {"D3C07086", {9147253, 62, 63}, "[]", PLAIN, "2026-10-03 22:49:17"},
    {"024C35F3", {48205429, 50, 60}, "[\"2176310738837111\"]", PLAIN, "2026-10-03 22:49:11"},
};

static char *line_of(const Vector *vector, const char *user, const char *computer, const char *id) {
    json_t *factors = json_loads(vector->factors, 0, NULL);
    assert_non_null(factors);
    char *line = result_line_write(&(ResultLine){
        vector->levels, true, factors, NULL, vector->name, vector->version, vector->kernel,
        vector->details, vector->os, "x86_64", vector->timestamp, user, computer, id});
    json_decref(factors);
    assert_non_null(line);
    return line;
}

TEST(checksums_match_the_published_ones) {
    for (size_t i = 0; i < COUNT_OF(VECTORS); i++) {
        char *line = line_of(&VECTORS[i], "", "", "");
        assert_string_equal(strrchr(line, ':'), text_of(":\"%s\"}}", VECTORS[i].checksum).text);
        free(line);
    }
}

TEST(a_result_line_has_the_form_of_the_published_one) {
    char *line = line_of(&VECTORS[3], "alice", "rig1", ID);
    assert_string_equal(
        line, "{\"exponent\":55068203, \"worktype\":\"TF\", \"status\":\"F\", \"bitlo\":68, "
              "\"bithi\":69, \"rangecomplete\":true, "
              "\"factors\":[\"298427651917591754167\",\"379176692620495788247\"], "
              "\"program\":{\"name\":\"mfaktc\", \"version\":\"0.24.1\", "
              "\"kernel\":\"barrett76_mul32_gs\", \"details\":\"CUDA 12.8 arch 9.0\"}, "
              "\"timestamp\":\"2026-01-02 03:04:05\", \"user\":\"alice\", \"computer\":\"rig1\", "
              "\"aid\":\"" ID "\", \"os\":{\"os\": \"Linux\", \"architecture\": \"x86_64\"}, "
              "\"checksum\":{\"version\":1, \"checksum\":\"E687A5E6\"}}");
    free(line);
}

TEST(credit_and_bounds_match_the_published_ones) {
    const struct {
        Levels levels;
        const char *credit;
        uint64_t first_k, last_k;
    } cases[] = {
        {{66362159, 64, 68}, "0.844541", 138985412408, 2223766598517},
        {{49635893, 67, 68}, "0.602205", 1486564899615, 2973129799229},
        {{55068203, 68, 69}, "1.085598", 2679839627048, 5359679254094},
        {{136279841, 76, 77}, "112.299596", 277215849282927, 554431698565852},
        {{3321932839, 50, 71}, "0.143916", 169465, 355392982921},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Levels levels = cases[i].levels;
        assert_string_equal(text_of("%.6f", levels_credit(levels, HUGE_VAL)).text, cases[i].credit);
        assert_u128_equal(levels_last_k(levels.p, levels.lo) + 1, cases[i].first_k);
        assert_u128_equal(levels_last_k(levels.p, levels.hi), cases[i].last_k);
    }
}

// Up to 2^62 a value of k earns 0.011160, and in the next level 0.017832.
TEST(partial_credit_follows_each_levels_weight) {
    const Levels both = {66362159, 61, 63};
    double share = levels_credit(both, levels_work(both) / 3) / levels_credit(both, HUGE_VAL);
    assert_true(fabs(share - 0.011160 / (0.011160 + 2 * 0.017832)) < 1e-9);
}

TEST(stages_are_cut_where_mfaktc_cuts_them) {
    assert_int_equal(levels_stage_end((Levels){66362159, 64, 68}), 67);
    assert_int_equal(levels_stage_end((Levels){66362159, 67, 70}), 68);
    assert_int_equal(levels_stage_end((Levels){3321932839, 50, 71}), 71);
    assert_int_equal(levels_stage_end((Levels){136279841, 76, 78}), 77);
}

// Pieces of a sound line are swapped, added or lost. A line that is still accepted must have sound
// levels, and its assignment must know where its LO stands.
TEST(scrambled_lines_are_refused_or_read_soundly) {
    static const char *const pieces[] = {",",
                                         ",",
                                         ",",
                                         "100393",
                                         "M67",
                                         "1",
                                         "+020",
                                         "43",
                                         " ",
                                         ID,
                                         "N/A",
                                         "\"",
                                         "1606289",
                                         "//",
                                         "#",
                                         "\xc2\xa0",
                                         "\xe2\x80\x9c",
                                         "\xff",
                                         "x",
                                         "Factor=",
                                         "999999999999999999999"};
    static const char *const sound[] = {"Factor=", ID,   ",", "100393", ",",       "1",
                                        ",",       "43", ",", "\"",     "1606289", "\""};
    Random random = random_seeded(1);
    int accepted = 0;
    for (int round = 0; round < rounds(20000); round++) {
        char text[1024], *end = text;
        for (size_t i = 0; i < COUNT_OF(sound); i++) {
            unsigned dice = (unsigned)random_below(&random, 12);
            if (dice < 2) end = stpcpy(end, pieces[random_below(&random, COUNT_OF(pieces))]);
            end = stpcpy(end, dice == 1 || dice == 2 ? "" : sound[i]);
        }
        const TextFile file = {.text = {text, (size_t)(end - text)}};
        TextLine line = {0};
        Assignment read;
        Error remark;
        if (!textfile_next_line(&file, &line)) continue;
        LineKind kind = assignment_read(&read, &line, &remark);
        if (kind == LINE_GOOD || kind == LINE_ODD) {
            accepted++;
            assert_true(read.levels.lo && read.levels.lo < read.levels.hi && read.levels.hi <= 128);
            assert_int_equal(strtoul(text + read.lo_begin, &end, 10), read.levels.lo);
            assert_ptr_equal(end, text + read.lo_end);
            assert_true(!*read.id || strstr(text, read.id));
        }
        assignment_clear(&read);
    }
    assert_true(accepted > rounds(1000));
}
