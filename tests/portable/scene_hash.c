/* Prints the hash of the long scene's results, for comparing CPUs. */
#include <inttypes.h>
#include <stdio.h>

#include "unit/world/scene.h"

int main(void) {
    printf("%016" PRIx64 "\n", scene_play(2).hash);
    return 0;
}
