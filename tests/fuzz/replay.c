/* Stands in for libFuzzer, with any compiler: plays the files that it is given, then the seeds,
 * each with a few mutations that are the same on every run. */
#include "fuzz/seeds.h"

enum { ROUNDS = 4, MUTATIONS = 3 };

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t capacity) {
    (void)capacity;
    static size_t calls;
    if (count > 0) {
        calls++;
        bytes[calls * 7919 % count] ^= (uint8_t)(1 << calls % 8);
    }
    return count;
}

int main(int argc, char **argv) {
    static uint8_t bytes[SCRIPT_MAX_BYTES];
    for (int i = 1; i < argc; i++) {
        printf("%s\n", argv[i]);
        fflush(stdout);
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file != NULL);
        const size_t count = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, count);
    }
    for (unsigned run = 0; run < SEED_COUNT * ROUNDS; run++) {
        size_t count = seed_write(run % SEED_COUNT, bytes);
        for (unsigned i = 0; run >= SEED_COUNT && i < MUTATIONS; i++) {
            count = LLVMFuzzerCustomMutator(bytes, count, sizeof bytes, run * MUTATIONS + i);
        }
        LLVMFuzzerTestOneInput(bytes, count);
    }
    return 0;
}
