#include "simulation/vandal.h"

#include "base/frame.h"
#include "simulation/draft.h"

static void send_noise(line *through, size_t count) {
    uint8_t *bytes = line_grow(through, &through->output, count);
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (uint8_t)random_bits(&through->scene->random);
    }
}

static void send_length(line *through, uint32_t length) {
    frame_write_length(line_grow(through, &through->output, FRAME_HEADER_BYTES), length);
}

static void send_damaged_ticks(line *through) {
    random_source *random = &through->scene->random;
    for (uint64_t number = 1; number <= 4; number++) {
        const size_t start = through->output.count + FRAME_HEADER_BYTES;
        draft tick;
        draft_compose(&tick, through->scene, &(layout){0}, number);
        draft_send(&tick, through);
        const size_t at = start + random_below(random, (uint32_t)(through->output.count - start));
        through->output.items[at] ^= (uint8_t)(1 << random_below(random, 8));
    }
}

void vandal_act(line *through, stage *scene) {
    line_disconnect(through);
    line_connect(through, scene);
    if (stage_one_in(scene, 2)) {
        line_send(through, OPEN(CREATE, "", ));
    }
    const uint32_t count = random_below(&scene->random, 300);
    switch (random_below(&scene->random, 6)) {
    case 0:
        send_noise(through, count);
        break;
    case 1:
        send_length(through, count);
        send_noise(through, count);
        break;
    case 2:
        send_length(through, 10000);
        send_noise(through, count);
        break;
    case 3:
        send_damaged_ticks(through);
        break;
    case 4:
        for (uint32_t i = 0; i < count; i++) {
            line_send(through, GET_STATUS);
        }
        break;
    default:
        break;
    }
}
