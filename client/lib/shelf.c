#include "lib/shelf.h"

#include <stdlib.h>

#include "base/macros.h"
#include "lib/unpack.h"

/* Shapes up to this size are recycled, so that a game that puts bullets allocates nothing. */
enum { SMALL_BYTES = 64 };

static size_t count_parts(const wire_shape *content) {
    if (content->kind_case == WIRE_CASE(SHAPE, COMPOUND)) {
        return content->compound->n_parts;
    }
    return content->kind_case == WIRE_CASE(SHAPE, ID) ||
           content->kind_case == WIRE_CASE(SHAPE, SCALED);
}

static uint64_t *part_id(wire_shape *content, size_t index) {
    if (content->kind_case == WIRE_CASE(SHAPE, COMPOUND)) {
        return &content->compound->parts[index]->shape;
    }
    return content->kind_case == WIRE_CASE(SHAPE, ID) ? &content->id : &content->scaled->shape;
}

static size_t tail_bytes(size_t part_count, size_t size) {
    return part_count * sizeof(shelf_shape *) + size;
}

static shelf_shape *find(const shelf *self, uint64_t id) {
    const uint32_t place = table_get(&self->places, id);
    return place == TABLE_MISSING ? NULL : self->listed.items[place];
}

static shelf_shape *copy(shelf *self, wire_shape *content) {
    const size_t part_count = count_parts(content);
    for (size_t i = 0; i < part_count; i++) {
        if (find(self, *part_id(content, i)) == NULL) {
            return NULL;
        }
    }
    const size_t size = collide__v1__shape__get_packed_size(content);
    const size_t tail = tail_bytes(part_count, size);
    shelf_shape *made = tail <= SMALL_BYTES ? self->spares : NULL;
    if (made != NULL) {
        self->spares = made->next;
    } else if ((made = malloc(sizeof *made + size_max(tail, SMALL_BYTES))) == NULL) {
        return NULL;
    }
    *made = (shelf_shape){.serial = ++self->last_serial,
                          .references = 1,
                          .place = TABLE_MISSING,
                          .part_count = part_count,
                          .size = size};
    for (size_t i = 0; i < part_count; i++) {
        made->parts[i] = find(self, *part_id(content, i));
        made->parts[i]->references++;
    }
    collide__v1__shape__pack(content, (uint8_t *)&made->parts[part_count]);
    return made;
}

bool shelf_register(shelf *self, uint64_t id, wire_shape *content) {
    if (find(self, id) != NULL) {
        return true;
    }
    const bool has_room = LIST_RESERVE(NULL, &self->listed, 1) && table_reserve(&self->places, 1);
    shelf_shape *made = has_room && id != 0 ? copy(self, content) : NULL;
    if (made == NULL) {
        return false;
    }
    made->id = id;
    made->place = (uint32_t)self->listed.count;
    table_put(&self->places, id, made->place);
    LIST_PUSH(&self->listed, made);
    return true;
}

void shelf_release(shelf *self, uint64_t id) {
    shelf_shape *held = find(self, id);
    if (held != NULL) {
        table_remove(&self->places, id);
        held->id = 0;
        shelf_let_go(self, held);
    }
}

shelf_shape *shelf_hold(shelf *self, wire_shape *content) {
    if (content->kind_case != WIRE_CASE(SHAPE, ID)) {
        return copy(self, content);
    }
    shelf_shape *held = find(self, content->id);
    if (held != NULL) {
        held->references++;
    }
    return held;
}

static void discard(shelf *self, shelf_shape *gone) {
    if (gone->place != TABLE_MISSING) {
        shelf_shape *last = self->listed.items[--self->listed.count];
        last->place = gone->place;
        self->listed.items[last->place] = last;
        if (last->id != 0) {
            table_put(&self->places, last->id, last->place);
        }
    }
    if (tail_bytes(gone->part_count, gone->size) <= SMALL_BYTES) {
        gone->next = self->spares;
        self->spares = gone;
    } else {
        free(gone);
    }
}

static void drop_reference(shelf_shape *held, shelf_shape **unused) {
    if (--held->references == 0) {
        held->next = *unused;
        *unused = held;
    }
}

/* Not recursive, because nothing bounds a chain of aliases. */
void shelf_let_go(shelf *self, shelf_shape *held) {
    shelf_shape *unused = NULL;
    drop_reference(held, &unused);
    while (unused != NULL) {
        shelf_shape *gone = unused;
        unused = gone->next;
        for (size_t i = 0; i < gone->part_count; i++) {
            drop_reference(gone->parts[i], &unused);
        }
        discard(self, gone);
    }
}

static int oldest_first(const void *a, const void *b) {
    const shelf_shape *const *left = a, *const *right = b;
    return ((*left)->serial > (*right)->serial) - ((*left)->serial < (*right)->serial);
}

shelf_shape **shelf_plan(shelf *self, arena *memory) {
    shelf_shape **order = ARENA_ARRAY(memory, shelf_shape *, self->listed.count);
    if (order == NULL) {
        return NULL;
    }
    uint64_t spare_id = 0;
    for (size_t i = 0; i < self->listed.count; i++) {
        order[i] = self->listed.items[i];
        while (order[i]->id == 0 && find(self, ++spare_id) != NULL) {
        }
        order[i]->sent_as = order[i]->id != 0 ? order[i]->id : spare_id;
    }
    qsort(order, self->listed.count, sizeof *order, oldest_first);
    return order;
}

wire_shape *shelf_content(const shelf_shape *held, arena *memory) {
    wire_shape *content =
        UNPACK(shape, (const uint8_t *)&held->parts[held->part_count], held->size, memory);
    for (size_t i = 0; content != NULL && i < held->part_count; i++) {
        *part_id(content, i) = held->parts[i]->sent_as;
    }
    return content;
}

wire_shape *shelf_mention(const shelf_shape *held, arena *memory) {
    if (held->place == TABLE_MISSING) {
        return shelf_content(held, memory);
    }
    wire_shape *mention = ARENA_ARRAY(memory, wire_shape, 1);
    if (mention != NULL) {
        collide__v1__shape__init(mention);
        mention->kind_case = WIRE_CASE(SHAPE, ID);
        mention->id = held->sent_as;
    }
    return mention;
}

void shelf_free(shelf *self) {
    for (size_t i = 0; i < self->listed.count; i++) {
        free(self->listed.items[i]);
    }
    while (self->spares != NULL) {
        shelf_shape *spare = self->spares;
        self->spares = spare->next;
        free(spare);
    }
    LIST_FREE(&self->listed);
    table_free(&self->places);
    *self = (shelf){0};
}
