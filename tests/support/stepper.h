/* Stands in for the worker pools of a program that links it: jobs run on the caller's thread, so a
 * run can be repeated exactly. Each runs as it is submitted, unless they are held. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Letting go runs those that wait. */
void stepper_hold(bool hold);

size_t stepper_waiting(void);

/* `index` is below `stepper_waiting`. */
void stepper_run(size_t index);
