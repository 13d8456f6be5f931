/* Runs the `collide view` of this build as a child process, which ends when we do. */
#pragma once
#include <sys/types.h>

/* Returns once it serves, having printed its address. -1 if it could not; it has then said why. */
pid_t viewer_start(const char *server, const char *world);

/* 0 is ignored. */
void viewer_stop(pid_t viewer);
