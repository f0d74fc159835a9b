// Chooses each sweep's kernel and sieve depth from a short timing of the device, which is saved on
// disk. No fixed rule would do: GeForce cards run FP64 at 1/64 of the single-precision rate, and a
// deep sieve pays only while its bitmaps stay in the L2 cache.
#include "kernels/progression/tuning.h"

#include <math.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/disk_cache.h"
#include "common/base/version.h"
#include "common/protocol/wire.h"

// A timing is the best of several rounds, which leaves out loading, warming up and other programs.
enum { KERNEL_ROUNDS = 5, DEPTH_ROUNDS = 2 };

// A kernel is timed with hardly any sieving, so that the time is that of its test.
enum { LIGHT_SIEVE = 128 };

static uint32_t depth_at(const Sweeper *sweeper, size_t i) {
    static const unsigned halvings[TRIAL_DEPTHS] = {31, 4, 2, 1, 0};
    return GREATER(sweeper->deepest >> halvings[i], sweeper->shallowest);
}

// Returns the share of an open class that survives the sieve, by Mertens's theorem.
static double survivors(uint32_t depth) {
    return 2.70 / log(depth);
}

// Returns about how many squarings a row takes. The first bits of an exponent need none.
static double ladder_length(uint64_t row) {
    return fmax(u128_bits(row) - 5.0, 2);
}

// Allowing one residue mod 40 opens an eighth of the usual classes, so the trial is short although
// its classes are long. Its candidates have 56 bits, which the kernels can be timed at. For a
// timing they need only be odd.
static Sweep trial_sweep(uint64_t count, uint32_t depth) {
    return (Sweep){.row = TRIAL_ROW,
                   .first = ((u128)1 << 55) + 1,
                   .step = 26,
                   .count = count,
                   .open_mod_40 = 1 << 1,
                   .depth = depth};
}

// Lowers `*best` to this run's seconds for each candidate, if that is less.
static bool time_sweep(Sweeper *sweeper, Sweep sweep, SweepMatches *matches, double *best,
                       Error *error) {
    const ScanOptions options = {.tags.width = 64};
    matches->walked = matches->count = 0;
    double began = clock_seconds();
    if (sweeper->run(sweeper, &sweep, 1, &options, matches, error) == SCAN_FAILED) return false;
    *best = fmin(*best, (clock_seconds() - began) / fmax((double)matches->walked, 1));
    return true;
}

static bool time_kernels(Tuning *tuning, Sweeper *sweeper, SweepMatches *matches, Error *error) {
    Sweep trial = trial_sweep(sweeper->trial, LIGHT_SIEVE);
    for (size_t i = 0; i < sweeper->kernel_count; i++) tuning->test[i] = HUGE_VAL;
    for (int round = 0; round < KERNEL_ROUNDS; round++)
        for (size_t i = 0; i < sweeper->kernel_count; i++) {
            trial.kernel = &sweeper->kernels[i];
            if (!time_sweep(sweeper, trial, matches, &tuning->test[i], error)) return false;
        }
    for (size_t i = 0; i < sweeper->kernel_count; i++) tuning->test[i] /= survivors(LIGHT_SIEVE);
    return true;
}

// Returns the kernel to run on candidates of this many bits. A kernel without the wanted name is
// counted as a second slower, so that it runs only where no other can.
static size_t best_kernel(const Tuning *tuning, const Sweeper *sweeper, unsigned bits,
                          const char *wanted) {
    size_t best = 0; // The first kernel works at every size.
    double best_seconds = HUGE_VAL;
    for (size_t i = 0; i < sweeper->kernel_count; i++) {
        const SweepKernel *kernel = &sweeper->kernels[i];
        const double unwanted = 1;
        double seconds = tuning->test[i] + (wanted && strcmp(wanted, kernel->name) != 0) * unwanted;
        if (kernel->max_bits(bits) >= bits && seconds < best_seconds)
            best = i, best_seconds = seconds;
    }
    return best;
}

// The sieve and the test overlap, so they are timed together, with the kernel of a usual job.
static bool time_depths(Tuning *tuning, Sweeper *sweeper, SweepMatches *matches, Error *error) {
    if (sweeper->shallowest == sweeper->deepest) return true;
    size_t kernel = best_kernel(tuning, sweeper, 76, NULL);
    for (size_t i = 0; i < TRIAL_DEPTHS; i++) {
        Sweep trial = trial_sweep(sweeper->longest, depth_at(sweeper, i));
        trial.kernel = &sweeper->kernels[kernel];
        double seconds = HUGE_VAL;
        for (int round = 0; round < DEPTH_ROUNDS; round++)
            if (!time_sweep(sweeper, trial, matches, &seconds, error)) return false;
        tuning->sieve[i] = seconds - survivors(trial.depth) * tuning->test[kernel];
    }
    return true;
}

static json_t *write_times(const double *times, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) wire_append(&array, json_real(times[i]));
    return array;
}

static bool read_times(const json_t *saved, const char *key, double *times, size_t count) {
    const json_t *array = json_object_get(saved, key);
    bool ok = json_array_size(array) == count;
    for (size_t i = 0; ok && i < count; i++) {
        times[i] = json_real_value(json_array_get(array, i));
        ok = json_is_real(json_array_get(array, i)) && fabs(times[i]) < 0.1;
    }
    return ok;
}

bool tuning_find(Tuning *tuning, Sweeper *sweeper, const char *name, const Device *device,
                 SweepMatches *matches, Error *error) {
    Text subject = text_of(DIVVY_VERSION " %s %.80s %u", device->driver.text, device->model.text,
                           sweeper->shallowest);
    json_t *saved = disk_cache_load(name, subject.text);
    bool recalled = read_times(saved, "test", tuning->test, sweeper->kernel_count) &&
                    read_times(saved, "sieve", tuning->sieve, TRIAL_DEPTHS);
    json_decref(saved);
    if (recalled) return true;

    *tuning = (Tuning){0};
    if (!time_kernels(tuning, sweeper, matches, error) ||
        !time_depths(tuning, sweeper, matches, error))
        return false;
    disk_cache_save(name, subject.text,
                    json_pack("{s:o, s:o}", "test",
                              write_times(tuning->test, sweeper->kernel_count), "sieve",
                              write_times(tuning->sieve, TRIAL_DEPTHS)));
    return true;
}

void tuning_choose(const Tuning *tuning, const Sweeper *sweeper, const char *wanted, Sweep *sweep) {
    size_t kernel = best_kernel(tuning, sweeper, sweep_least_bits(sweep), wanted);
    sweep->kernel = &sweeper->kernels[kernel];
    double test = tuning->test[kernel] * ladder_length(sweep->row) / ladder_length(TRIAL_ROW);
    double best = HUGE_VAL;
    for (size_t i = 0; i < TRIAL_DEPTHS; i++) {
        double seconds = tuning->sieve[i] + survivors(depth_at(sweeper, i)) * test;
        if (seconds < best) best = seconds, sweep->depth = depth_at(sweeper, i);
    }
}
