/* Help text, made from the same tables that the command line is checked against. */
#pragma once
#include <stdio.h>

#include "cli/command.h"

void help_overview(FILE *out, const command *const *commands, size_t count);
void help_command(const command *which);
void help_usage(FILE *out, const command *which);
