#include "net/heap.h"

#include <malloc.h>

enum { LARGE_BLOCK_BYTES = 2 << 20, TRIM_MS = 10000 };

#ifdef __GLIBC__
static void on_trim(uv_timer_t *timer) {
    (void)timer;
    malloc_trim(0);
}
#endif

/* Left alone, glibc learns to keep freed blocks of up to 32 MiB, apart for each thread, and never
 * returns the holes in a heap. */
void heap_keep_trim(uv_loop_t *loop, uv_timer_t *timer) {
    uv_timer_init(loop, timer);
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BLOCK_BYTES);
    uv_timer_start(timer, on_trim, TRIM_MS, TRIM_MS);
#endif
}
