#include "sdk/c/transcript.h"

#include <inttypes.h>
#include <stdio.h>

static void print_number(double value) {
    printf(" %.17g", value);
}

static void print_point(cld_dvec3 point) {
    printf(" %.17g %.17g %.17g", point.x, point.y, point.z);
}

static void print_vec3(cld_vec3 vector) {
    print_point((cld_dvec3){vector.x, vector.y, vector.z});
}

static void print_site(cld_site site) {
    printf(" %d %" PRIu32 " %" PRIu32 " %" PRIu32, (int)site.feature, site.part, site.element,
           site.material);
    print_number(site.u);
    print_number(site.v);
}

static void print_contacts(const cld_contacts *contacts) {
    for (size_t i = 0; i < contacts->count; i++) {
        const cld_contact contact = cld_contact_at(contacts, i);
        printf("contact %" PRIu64 " %" PRIu64 " %d", contact.a, contact.b, (int)contact.event);
        print_number(contact.time);
        print_number(contact.distance);
        print_vec3(contact.normal);
        print_point(contact.point);
        print_site(contact.on_a);
        print_site(contact.on_b);
        putchar('\n');
    }
    const cld_manifolds *manifolds = &contacts->manifolds;
    for (size_t i = 0; i < manifolds->count; i++) {
        printf("manifold %" PRIu32, manifolds->rows[i]);
        print_point(manifolds->points[i]);
        print_vec3(manifolds->normals[i]);
        print_number(manifolds->distances[i]);
        putchar('\n');
    }
    for (size_t i = 0; i < contacts->curve_count; i++) {
        const cld_curve *curve = &contacts->curves[i];
        printf("curve %" PRIu32 " %d", curve->row, curve->closed);
        for (size_t j = 0; j < curve->point_count; j++) {
            print_point(curve->points[j]);
        }
        putchar('\n');
    }
}

static void print_hits(const cld_hits *hits) {
    for (size_t i = 0; i < hits->count; i++) {
        const cld_hit hit = cld_hit_at(hits, i);
        printf("hit %" PRIu32 " %" PRIu64, hit.row, hit.body);
        print_number(hit.distance);
        print_point(hit.point);
        print_vec3(hit.normal);
        print_site(hit.site);
        putchar('\n');
    }
    for (size_t i = 0; i < hits->truncated_count; i++) {
        printf("truncated %" PRIu32 "\n", hits->truncated[i]);
    }
}

static void print_rejections(const cld_rejection *rejections, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("rejection %s %" PRIu32 " %d\n", rejections[i].field, rejections[i].row,
               (int)rejections[i].error.code);
    }
}

static void print_answers(const cld_answer *answers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("answer %d", (int)answers[i].error.code);
        print_vec3(answers[i].separation);
        putchar('\n');
        print_hits(&answers[i].hits);
        print_contacts(&answers[i].contacts);
        print_rejections(answers[i].rejections, answers[i].rejection_count);
    }
}

void transcript_shape_info(const cld_shape_info *info) {
    printf("shape_info %" PRIu64, info->triangles);
    print_vec3(info->bounds_min);
    print_vec3(info->bounds_max);
    printf(" %zu\n", info->warning_count);
}

void transcript_tick_result(const cld_tick_result *result) {
    printf("tick %" PRIu64 "\n", result->number);
    print_contacts(&result->contacts);
    for (size_t i = 0; i < result->moves.count; i++) {
        printf("moved");
        print_point(result->moves.positions[i]);
        printf(" %" PRIu64, result->moves.ground[i]);
        print_vec3(result->moves.ground_normals[i]);
        putchar('\n');
    }
    print_hits(&result->moves.hits);
    print_rejections(result->rejections, result->rejection_count);
    print_answers(result->answers, result->answer_count);
}

void transcript_answers(const cld_answers *answers) {
    printf("answers %" PRIu64 "\n", answers->tick);
    print_answers(answers->answers, answers->answer_count);
}

void transcript_update(const cld_tick_result *result) {
    printf("update %" PRIu64 "\n", result->number);
    print_contacts(&result->contacts);
}

void transcript_status(const cld_status *status) {
    for (size_t i = 0; i < status->world_count; i++) {
        const cld_world_status *world = &status->worlds[i];
        printf("world %s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", world->name,
               world->tick, world->shapes, world->bodies, world->contacts);
    }
}
