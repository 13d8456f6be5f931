/* Carries a model from the process that read it to the one that asked for it. */
#pragma once
#include <stdio.h>

#include "import/import.h"

bool transfer_send(FILE *out, import_model *model);

/* Into `memory`. False if the stream ended early or memory ran out. */
bool transfer_receive(FILE *in, arena *memory, import_model *model);
