/* Has malloc give freed memory back to the kernel, whose count decides when a process is killed. */
#pragma once
#include <uv.h>

/* Goes on until the timer is closed. */
void heap_keep_trim(uv_loop_t *loop, uv_timer_t *timer);
