// Fires a ball through a wall, and prints the events.
#include <collide/collide.h>

#include <cstdio>
#include <cstdlib>

// The engine has functions of these names too.
extern "C" void arena_alloc() {
    std::abort();
}

extern "C" void collide__v1__request__pack() {
    std::abort();
}

int main(int argc, char **argv) {
    const cld_vec3 corners[] = {{5, -9, -9}, {5, -9, 9}, {5, 9, 0}, {6, 0, 0}};
    cld_body bodies[2] = {};
    bodies[0].id = 1;
    bodies[0].shape = cld_shape_hull(corners, 4);
    bodies[1].id = 2;
    bodies[1].shape = cld_shape_sphere(1);
    const cld_dvec3 beyond = {10, 0, 0};
    cld_tick_input tick = {};
    tick.put = bodies;
    tick.put_count = 2;
    tick.transforms.count = 1;
    tick.transforms.ids = &bodies[1].id;
    tick.transforms.positions = &beyond;

    cld_client *client = cld_create(nullptr);
    const cld_tick_result *result = nullptr;
    if (argc != 2 || cld_connect(client, argv[1]) != CLD_OK ||
        cld_open(client, nullptr, nullptr) != CLD_OK ||
        cld_tick(client, &tick, &result) != CLD_OK) {
        std::fprintf(stderr, "%s\n", cld_last_error(client));
        return 1;
    }
    for (size_t i = 0; i < result->contacts.count; i++) {
        const cld_contact row = cld_contact_at(&result->contacts, i);
        std::printf("%s at %.2f\n", cld_event_name(row.event), row.time);
    }
    cld_destroy(client);
}
