/* Makes a finding of a small request that keeps a worker for long. It counts processor time, where
 * libFuzzer's own timeout would blame the input for a busy machine. */
#pragma once

void watchdog_start(void);
void watchdog_stop(void);
