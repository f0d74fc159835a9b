// Tests the choice among GPUs of which some cannot be used, with a made-up back end, and the advice
// that goes with each cause.
#include <string.h>

#include "kernels/cuda_advice.h"
#include "tests/unit/support.h"
#include "worker/devices.h"

// There is a letter for each card: g is good, o is too old, and f is full.
static const char *cards;

static size_t list_cards(Device *devices, size_t most, Error *why) {
    (void)most, (void)why;
    for (unsigned i = 0; cards[i]; i++)
        devices[i] = (Device){.backend = BACKEND_CUDA, .number = i, .name = text_of("gpu:%u", i)};
    return strlen(cards);
}

static bool check_card(const Device *device, Error *why) {
    if (cards[device->number] == 'o') return FAIL(why, ERROR_INPUT, "it is old");
    return cards[device->number] == 'g' || FAIL(why, ERROR_SYSTEM, "it is full");
}

// Returns the chosen devices and the skipped ones, or else the error.
static Text choose(const char *present, const char *choice) {
    const Backend backends[BACKEND_COUNT] = {
        [BACKEND_CPU] = BACKENDS[BACKEND_CPU],
        [BACKEND_CUDA] = {.name = "gpu", .list = list_cards, .check = check_card}};
    cards = present;
    DeviceList devices;
    Error error;
    if (!devices_choose_among(&devices, backends, choice, &error))
        return text_of("%s: %s", error.kind == ERROR_SYSTEM ? "for now" : "never", error.message);
    Text said = text_of("%s", devices.is_gpu_expected ? "warning, " : "");
    for (size_t i = 0; i < devices.count; i++)
        said =
            text_of("%s%s ", said.text,
                    devices.items[i].backend == BACKEND_CPU ? "cpu" : devices.items[i].name.text);
    for (size_t i = 0; i < devices.skipped_count; i++)
        said = text_of("%s[%s: %s]", said.text, devices.skipped[i].device.name.text,
                       devices.skipped[i].why.message);
    return said;
}

TEST(cards_that_cannot_be_used_are_skipped_and_the_others_chosen) {
    const char *both = "gpu:1 gpu:3 [gpu:0: it is old][gpu:2: it is full]";
    assert_string_equal(choose("ogfg", "auto").text, both);
    assert_string_equal(choose("ogfg", "gpu").text, both);
    assert_string_equal(choose("ogfg", "gpu:1").text, "gpu:1 ");
    assert_string_equal(choose("ogfg", "gpu:0").text,
                        "never: no GPU can be used: gpu:0 (): it is old");
}

TEST(the_cpu_stands_in_with_a_warning_and_only_for_cards_that_will_never_do) {
    assert_string_equal(choose("oo", "auto").text,
                        "warning, cpu [gpu:0: it is old][gpu:1: it is old]");
    assert_string_equal(choose("oo", "gpu").text, "never: no GPU can be used: gpu:0 (): it is old");
    assert_string_equal(choose("of", "auto").text,
                        "for now: no GPU can be used: gpu:1 (): it is full");
}

TEST(a_card_without_code_is_told_a_cure_that_works) {
    static const struct {
        int toolkit, capability;
        const char *cure;
    } cases[] = {
        {13000, 61,
         "6.1: CUDA 13 cannot compile for it, so build divvy with CUDA 12, or use divvy's tarball"},
        {13000, 70,
         "7.0: CUDA 13 cannot compile for it, so build divvy with CUDA 12, or use divvy's tarball"},
        {13000, 52, "5.2: CUDA 13 cannot compile for it, so build divvy with CUDA 12"},
        {13000, 75, "7.5: build divvy with CUDA_ARCH=75"},
        {12090, 52, "5.2: build divvy with CUDA_ARCH=52"},
        {12090, 35, "3.5: the card is too old for any divvy"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error why;
        cuda_explain_lack_of_code((CudaVersions){cases[i].toolkit, 13000}, cases[i].capability,
                                  &why);
        assert_string_equal(why.message + strlen("this divvy has no code for compute capability "),
                            cases[i].cure);
    }
}

TEST(a_driver_is_sent_to_the_tarball_only_if_it_can_run_that) {
    Error why;
    cuda_explain_old_driver((CudaVersions){13000, 12020}, &why);
    assert_non_null(strstr(why.message, "install driver 580 or later, or use divvy's tarball"));
    cuda_explain_old_driver((CudaVersions){12090, 11040}, &why);
    assert_string_equal(why.message,
                        "the NVIDIA driver supports only CUDA 11.4, and this divvy was "
                        "built with CUDA 12.9: install driver 525 or later");
}
