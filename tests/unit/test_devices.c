// Tests the choice among GPUs of which some cannot be used, with made-up back ends, and the advice
// that goes with each cause.
#include <string.h>

#include "kernels/cuda_advice.h"
#include "searches/trimod/trimod.h"
#include "tests/unit/support.h"
#include "worker/devices.h"

// There is a letter for each card: g is good, o is too old, and f is full.
static const char *cards;

// OpenCL lists these, up to the first without a model. It cannot use the model "broken".
static const Device *opencl_devices = (const Device[]){{0}};

static Device card_at(const char *bus_id, unsigned vendor, const char *driver) {
    return (Device){.backend = BACKEND_OPENCL,
                    .model = {"card"},
                    .driver = text_of("%s", driver),
                    .bus_id = text_of("%s", bus_id),
                    .vendor = vendor,
                    .is_gpu = true};
}

static size_t list_cards(Device *devices, size_t most, Error *why) {
    (void)most;
    for (unsigned i = 0; cards[i]; i++)
        devices[i] = (Device){.backend = BACKEND_CUDA,
                              .number = i,
                              .name = text_of("gpu:%u", i),
                              .bus_id = text_of("%u", i),
                              .vendor = VENDOR_NVIDIA,
                              .is_gpu = true};
    error_set(why, ERROR_MISSING, "there is no driver");
    return strlen(cards);
}

static size_t list_opencl(Device *devices, size_t most, Error *why) {
    (void)most, (void)why;
    unsigned count = 0;
    for (; *opencl_devices[count].model.text; count++) {
        devices[count] = opencl_devices[count];
        devices[count].number = count, devices[count].name = text_of("opencl:%u", count);
    }
    return count;
}

static bool check_opencl(const Device *device, Error *why) {
    return strcmp(device->model.text, "broken") != 0 || FAIL(why, ERROR_SYSTEM, "it is broken");
}

static bool check_card(const Device *device, Error *why) {
    if (cards[device->number] == 'o') return FAIL(why, ERROR_INPUT, "it is old");
    return cards[device->number] == 'g' || FAIL(why, ERROR_SYSTEM, "it is full");
}

// Returns the chosen devices and the skipped ones, or else the error.
static Text choose(const char *present, const char *choice) {
    const Backend backends[BACKEND_COUNT] = {
        [BACKEND_CPU] = BACKENDS[BACKEND_CPU],
        [BACKEND_CUDA] = {.name = "gpu", .list = list_cards, .check = check_card},
        [BACKEND_OPENCL] = {.name = "opencl", .list = list_opencl, .check = check_opencl}};
    cards = present;
    DeviceList devices;
    Error error;
    if (!devices_choose_among(&devices, backends, choice, &error))
        return text_of("%s: %s", error.kind == ERROR_SYSTEM ? "for now" : "never", error.message);
    Text said = text_of("%s", devices.is_gpu_expected || devices.no_cuda.kind ? "warning, " : "");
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

static Text choose_with(const char *present, const Device *listed, const char *choice) {
    const Device *none = opencl_devices;
    opencl_devices = listed;
    const Text said = choose(present, choice);
    opencl_devices = none;
    return said;
}

TEST(auto_takes_each_card_once_and_through_cuda_if_it_can) {
    const Device three[] = {card_at("0", VENDOR_NVIDIA, "n"),
                            card_at("1", VENDOR_NVIDIA, "n"),
                            card_at("7", VENDOR_AMD, "a"),
                            {0}};
    assert_string_equal(
        choose_with("go", three, "auto").text,
        "gpu:0 opencl:1 opencl:2 [gpu:1: it is old][opencl:0: it is the same card as gpu:0]");
    assert_string_equal(choose_with("", three, "auto").text,
                        "warning, opencl:0 opencl:1 opencl:2 ");
    assert_string_equal(choose_with("", three + 2, "auto").text, "opencl:0 ");
    assert_string_equal(choose_with("gg", three, "gpu").text, "gpu:0 gpu:1 ");
    assert_string_equal(choose_with("gg", three, "opencl:1").text, "opencl:1 ");
}

TEST(a_card_that_is_only_full_is_not_taken_through_opencl) {
    const Device second[] = {card_at("1", VENDOR_NVIDIA, "n"), {0}};
    assert_string_equal(choose_with("gf", second, "auto").text,
                        "gpu:0 [gpu:1: it is full][opencl:0: it is the same card as gpu:1]");
    assert_string_equal(choose_with("f", second, "auto").text,
                        "for now: no GPU can be used: gpu:0 (): it is full");
}

TEST(a_card_with_two_drivers_is_taken_once_even_if_one_gives_no_address) {
    const Device twice[] = {card_at("", VENDOR_AMD, "a"),
                            card_at("", VENDOR_AMD, "a"),
                            card_at("7", VENDOR_AMD, "b"),
                            card_at("", VENDOR_INTEL, "b"),
                            {0}};
    assert_string_equal(choose_with("", twice, "auto").text,
                        "opencl:0 opencl:1 opencl:3 [opencl:2: it is the same card as opencl:0]");
}

TEST(a_broken_driver_leaves_its_card_to_another_and_a_cpu_is_never_taken_for_one) {
    Device listed[] = {
        card_at("7", VENDOR_AMD, "b"), card_at("7", VENDOR_AMD, "a"), card_at("", 0, "p"), {0}};
    listed[0].model = text_of("broken"), listed[2].is_gpu = false;
    assert_string_equal(choose_with("", listed, "auto").text,
                        "opencl:1 [opencl:0: it is broken][opencl:2: it is not a GPU]");
    assert_string_equal(choose_with("", listed + 2, "auto").text,
                        "cpu [opencl:0: it is not a GPU]");
    assert_string_equal(choose_with("", listed + 2, "opencl:0").text, "opencl:0 ");
    listed[1] = (Device){0};
    assert_string_equal(choose_with("", listed, "auto").text,
                        "warning, cpu [opencl:0: it is broken]");
}

TEST(auto_gives_a_search_to_the_cpu_if_no_card_has_it) {
    DeviceList devices = {.items = {card_at("7", VENDOR_AMD, "a"), backend_cpu_device(3)},
                          .count = 2};
    OK(devices_keep_for_search(&devices, &TRIMOD, &error));
    assert_int_equal(devices.count, 1);
    assert_string_equal(devices.items[0].name.text, "cpu:3");
    assert_string_equal(devices.skipped[0].why.message, "it has no kernels for the trimod search");

    devices =
        (DeviceList){.items = {card_at("7", VENDOR_AMD, "a")}, .count = 1, .is_automatic = true};
    devices.items[0].gentle = true;
    OK(devices_keep_for_search(&devices, &TRIMOD, &error));
    assert_true(devices.count == 1 && devices.items[0].backend == BACKEND_CPU);
    assert_true(devices.is_gpu_expected && devices.items[0].gentle);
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
