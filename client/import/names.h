/* The names of a file's materials or nodes, numbered from 1 in the order that they are met. */
#pragma once
#include "base/list.h"
#include "base/table.h"
#include "import/import.h"

/* A zeroed one is empty. */
typedef struct {
    LIST(char) text;
    LIST(size_t) starts;
    table numbers; /* By a hash of the name. */
} name_list;

/* Adds the name if it is new. Returns its number, or 0 if memory ran out. */
uint32_t names_number(name_list *names, const char *name, size_t length);

static inline import_names names_view(const name_list *names) {
    return (import_names){names->text.items, names->starts.count, names->text.count};
}
