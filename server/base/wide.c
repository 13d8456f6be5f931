#include "base/wide.h"

/* Each level puts a lower lane in front of the lists that the higher ones have made. */
#define WITH_0(rest) (rest), (rest) << 4
#define WITH_1(rest) WITH_0(rest), WITH_0((rest) << 4 | 1)
#define WITH_2(rest) WITH_1(rest), WITH_1((rest) << 4 | 2)
#define WITH_3(rest) WITH_2(rest), WITH_2((rest) << 4 | 3)
#define WITH_4(rest) WITH_3(rest), WITH_3((rest) << 4 | 4)
#define WITH_5(rest) WITH_4(rest), WITH_4((rest) << 4 | 5)
#define WITH_6(rest) WITH_5(rest), WITH_5((rest) << 4 | 6)

const uint32_t wide_lanes_of_mask[256] = {WITH_6(0u), WITH_6(7u)};
