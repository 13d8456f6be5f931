/* Reads the words of the scenario, as ../README.md gives them. Anything amiss ends the program.
 * What is returned lasts as long as the script. */
#pragma once
#include <collide/collide.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    size_t used;
    _Alignas(double) char memory[1 << 16];
} script;

/* NULL at the end. */
const char *script_step(script *self);

const char *script_word(script *self);
uint64_t script_id(script *self);
uint32_t script_count(script *self);
cld_vec3 script_vec3(script *self);
cld_pose script_pose(script *self);
cld_shape script_shape(script *self);
cld_body script_body(script *self);
cld_query script_query(script *self);

_Noreturn void script_fail(const char *what, const char *detail);
