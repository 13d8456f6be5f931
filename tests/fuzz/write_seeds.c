/* Writes the seeds as files in the current directory. */
#include "fuzz/seeds.h"

int main(void) {
    static uint8_t bytes[SCRIPT_MAX_BYTES];
    for (size_t i = 0; i < SEED_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "seed-%zu", i);
        const size_t count = seed_write(i, bytes);
        FILE *file = fopen(name, "wb");
        REQUIRE(file != NULL && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
    }
    return 0;
}
