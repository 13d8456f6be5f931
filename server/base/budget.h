/* Counted heap memory. Budgets nest, as a world's does within the server's, and an allocation that
 * would pass any of their limits fails. Safe from any thread. A NULL budget counts nothing. */
#pragma once
#include <stdatomic.h>
#include <stddef.h>

typedef struct budget {
    struct budget *parent;
    _Atomic size_t limit_bytes; /* 0 is no limit. */
    _Atomic size_t used_bytes;
    _Atomic size_t allocations; /* Ever made, so that a test can show that a tick makes none. */
} budget;

enum { BUDGET_ALIGNMENT = 64 };

/* Uninitialised and aligned to a cache line; NULL if it does not fit. The budget must outlive it.
 */
void *budget_alloc(budget *account, size_t count, size_t item_bytes);
void *budget_alloc_zeroed(budget *account, size_t count, size_t item_bytes);
void budget_free(void *memory);

/* Makes a block if `memory` is NULL, or else grows one that it made to `bytes`. A large one moves
 * without being copied, and has small pages, so that no touch of it takes long. Aligned only as by
 * malloc. NULL if it does not fit, and then `memory` stays as it was. */
void *budget_extend(budget *account, void *memory, size_t bytes);

/* What `memory` counts for; 0 for NULL. */
size_t budget_bytes_of(const void *memory);

#define BUDGET_ARRAY(account, type, count) ((type *)budget_alloc((account), (count), sizeof(type)))
#define BUDGET_NEW(account, type) ((type *)budget_alloc_zeroed((account), 1, sizeof(type)))
