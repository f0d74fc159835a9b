// Tests the reader of numbers' names, and the heights of towers written with Knuth's arrows.
#include <string.h>

#include "searches/names.h"
#include "searches/table.h"
#include "searches/trimod/tower.h"
#include "tests/unit/support.h"

TEST(every_spelling_of_a_number_gives_its_usual_name) {
    const struct {
        const char *search, *name, *spellings[16];
    } cases[] = {
        {"mersenne",
         "M67",
         {"m67", "M(67)", "M 67", "M_67", "$M_{67}$", "M₆₇", "Mersenne(67)", "2^67-1", "2**67 - 1",
          "2^{67}-1", "2⁶⁷\u00a0−\u00a01", "(2^67-1)", " M067\r\n"}},
        {"mersenne", "M250013", {"M(250013)", "M250,013"}},
        {"double-mersenne", "MM31", {"mm31", "M(M(31))", "M2^31-1", "2^(2^31-1)-1", "2^M31-1"}},
        {"mersenne", "M2147483647", {"M2147483647", "2^2147483647-1"}},
        {"mersenne", "M2047", {"MM11"}},
        {"mersenne", "M127", {"M127", "2^127-1"}},
        {"mersenne", "M32", {"2^2^5-1"}},
        {"wagstaff", "W29", {"w(29)", "(2^29+1)/3", "(2^29 + 1) / 3"}},
        {"fibonacci", "F19", {"F(19)", "fib(19)", "Fibonacci[19]"}},
        {"trimod", "10^^10+23", {"10↑↑10 + 23", "(10^^10)+23", "10 \\uparrow\\uparrow 10+23"}},
        {"fermat", "2^2^5+1", {"2^(2^5)+1", "2**2**5+1", "Fermat(5)", "fermat5"}},
        {"trimod", "2^32+1", {"2^32+1"}},
        {"trimod", "2^2^5-2", {"2^2^5-1-1"}},
        {"trimod", "2^3^^5-1", {"2^(3^^5)-1"}},
        {"trimod", "3^^4+0", {"3^^4"}},
        {"trimod", "graham+2", {"Graham's number + 2", "g64+2"}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (const char *const *typed = cases[i].spellings; *typed; typed++) {
            NumberName name;
            OK(number_name_read(&name, searches_all(), *typed, &error));
            assert_string_equal(name.text, cases[i].name);
            assert_string_equal(name.search->name, cases[i].search);
            number_name_clear(&name);
        }
}

TEST(what_names_no_number_is_refused_with_the_cause) {
    const char *const cases[][2] = {
        {"67", "write M67 or 2^67-1; a tower"},
        {"", "not a number that"},
        {"Lucas(5)", "not a number that"},
        {"M6 7", "not a whole number"},
        {"M(67", "not a whole number"},
        {"M", "not a whole number"},
        {"MMM31", "more than 2^24 bits"},
        {"(2^29+1)/5", "expected"},
        {"2^(3)+(4)-1", "offset"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NumberName name;
        Error error;
        assert_false(number_name_read(&name, searches_all(), cases[i][0], &error));
        assert_int_equal(error.kind, ERROR_INPUT);
        if (!strstr(error.message, cases[i][1])) fail_msg("%s: %s", cases[i][0], error.message);
        number_name_clear(&name);
    }
}

TEST(arrows_give_a_tower_its_height) {
    const struct {
        const char *text;
        size_t height;
        bool is_taller;
    } cases[] = {
        {"2^^^3", 4, false},      {"2^^^^^2", 2, false},   {"3^^^2", 3, false},
        {"7^^^^1", 1, false},     {"100^^^2", 100, false}, {"101^^^2", 100, true},
        {"2^^^4", 100, true},     {"2^^^^3", 100, true},   {"3^^^3", 100, true},
        {"3^^^^2", 100, true},    {"3^^101", 100, true},   {"2^3^^100", 100, true},
        {"5^1^^200", 100, false}, {"graham", 100, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Tower tower;
        OK(tower_parse(&tower, cases[i].text, NULL, &error));
        assert_string_equal(tower.text, cases[i].text);
        assert_int_equal(tower.height, cases[i].height);
        assert_int_equal(tower.is_taller, cases[i].is_taller);
    }
}
