// The host's part in the searches of 2^p - 1 and 2^p + 1.
#include "kernels/powers/powers.h"

#include "common/math/number.h"
#include "searches/progression/progression.h"

Scanner *powers_open_scanner(const Device *device, Error *error) {
    Sweeper *sweeper = powers_open_kernels(device, error);
    return progression_scanner_open(sweeper, "powers", device, error);
}

u128 powers_residue(uint64_t p, u128 q, int variant) {
    const mp_limb_t two = 2, limbs[] = {(mp_limb_t)q, (mp_limb_t)(q >> 64)};
    mpz_t base, modulus, power;
    mpz_init(power);
    mpz_powm_ui(power, mpz_roinit_n(base, &two, 1), p, mpz_roinit_n(modulus, limbs, 2));
    u128 residue = number_from_mpz(power);
    mpz_clear(power);
    return (variant == POWER_PLUS_ONE ? q - residue : residue) - 1;
}
