/* Prints results to standard output, as ../README.md gives them. */
#pragma once
#include <collide/collide.h>

void transcript_shape_info(const cld_shape_info *info);
void transcript_tick_result(const cld_tick_result *result);
void transcript_answers(const cld_answers *answers);
void transcript_update(const cld_tick_result *result);
void transcript_status(const cld_status *status);
