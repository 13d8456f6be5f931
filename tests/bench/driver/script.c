#include "script.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "measure.h"
#include "require.h"

script script_load(workload *work) {
    script play = {.level = workload_level(work)};
    play.shapes = workload_shapes(work, &play.shape_count);
    play.shape_of_body = WORKLOAD_ARRAY(work, uint32_t, "body_shape", &play.bodies);
    size_t rows = 0;
    const workload_pose *poses = WORKLOAD_ARRAY(work, workload_pose, "poses", &rows);
    if (rows < 2 * play.bodies) {
        die("%s has no ticks", work->name);
    }
    const size_t most_ticks = (size_t)fmax(setting("PEERS_TICKS", (double)rows), 1);
    play.ticks = size_min(rows / play.bodies - 1, most_ticks);
    play.ids = WORKLOAD_NEW(work, uint64_t, play.bodies);
    for (size_t i = 0; i < play.bodies; i++) {
        play.ids[i] = i + 1;
    }
    play.positions = WORKLOAD_NEW(work, double, 3 * rows);
    play.rotations = WORKLOAD_NEW(work, float, 4 * rows);
    for (size_t i = 0; i < rows; i++) {
        for (size_t k = 0; k < 3; k++) {
            play.positions[3 * i + k] = poses[i].position[k];
        }
        memcpy(&play.rotations[4 * i], poses[i].rotation, sizeof poses[i].rotation);
    }
    return play;
}

size_t script_frame(const script *play, int run, size_t tick) {
    return run % 2 == 0 ? tick : play->ticks - tick;
}

transform_columns script_transforms(const script *play, size_t frame, body_range range) {
    const size_t row = frame * play->bodies + range.first;
    return (transform_columns){.count = range.count,
                               .ids = &play->ids[range.first],
                               .positions = &play->positions[3 * row],
                               .rotations = &play->rotations[4 * row]};
}

void script_put(const script *play, body_range range, body_motion kind, engine *host,
                stage *scene) {
    shape **shapes = engine_shapes(host, play->shapes, play->shape_count,
                                   REQUIRE_ARRAY(shape *, play->shape_count));
    body_spec *put = REQUIRE_ARRAY(body_spec, range.count);
    for (size_t i = 0; i < range.count; i++) {
        const size_t row = range.first + i;
        put[i] = (body_spec){
            .id = play->ids[row], .shape = shapes[play->shape_of_body[row]], .motion = kind};
        memcpy(put[i].pose.position, &play->positions[3 * row], sizeof put[i].pose.position);
        memcpy(put[i].pose.rotation, &play->rotations[4 * row], sizeof put[i].pose.rotation);
    }
    stage_tick(scene, &host->self, (tick_input){.put = put, .put_count = range.count});
    free(put);
    free(shapes);
}
