/* libcollide: talk to a Collide server, or run one in process. docs/library.md has an example.
 *
 * Space is right-handed, in metres and radians. Ids are yours to choose and are never 0.
 * Zero what you do not set: zeros mean the defaults, and structs gain fields at their ends.
 * What you pass in is borrowed only for the call. What you get back belongs to the client.
 * Use a client from one thread at a time. Clients share nothing.
 * The types mirror proto/collide.proto, whose comments give the exact meanings. */
#ifndef COLLIDE_COLLIDE_H
#define COLLIDE_COLLIDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define CLD_API __attribute__((visibility("default")))
#else
#define CLD_API
#endif

#define CLD_DEFAULT_ADDRESS "127.0.0.1:7420"
#define CLD_FOREVER (-1) /* As a timeout. */

/* ---- Errors ---- */

typedef enum cld_code {
    CLD_OK = 0,
    /* Refusals: the request changed nothing. The numbers are the protocol's. */
    CLD_INVALID_ARGUMENT = 1,
    CLD_NOT_FOUND = 2,
    CLD_ALREADY_EXISTS = 3,
    CLD_FAILED_PRECONDITION = 4,
    CLD_OUT_OF_RANGE = 5,
    CLD_LIMIT_EXCEEDED = 6,
    CLD_UNAUTHENTICATED = 7,
    CLD_PERMISSION_DENIED = 8,
    CLD_UNIMPLEMENTED = 9,
    CLD_DRAINING = 10,
    CLD_SUPERSEDED = 11,
    CLD_LAGGING = 12,
    CLD_INTERNAL = 13, /* Also any code that is newer than this library. */
    /* From the library itself. */
    CLD_TIMEOUT = 100,      /* The connection is still good, and the request still under way. */
    CLD_UNREACHABLE = 101,  /* Could not connect. */
    CLD_DISCONNECTED = 102, /* The connection is gone, or was never made. */
    CLD_BAD_RESPONSE = 103, /* The server broke the protocol, so the connection was closed. */
    CLD_NO_MEMORY = 104,
    CLD_UNTRUSTED = 105 /* The server's certificate failed its check. */
} cld_code;

typedef struct cld_error {
    cld_code code;
    const char *message; /* Never NULL; empty with CLD_OK. */
} cld_error;

/* One row of a request that was left out while the others took effect. */
typedef struct cld_rejection {
    const char *field; /* Such as "put", "transforms" or "rays". */
    uint32_t row;
    cld_error error;
} cld_rejection;

/* ---- Space ---- */

/* These have no padding, so a flat array of numbers may be cast to an array of them. */
typedef struct cld_vec3 {
    float x, y, z;
} cld_vec3;

typedef struct cld_dvec3 {
    double x, y, z;
} cld_dvec3;

typedef struct cld_quat {
    float x, y, z, w;
} cld_quat;

typedef struct cld_pose {
    cld_dvec3 position;
    cld_quat rotation; /* All zeros is no rotation. */
} cld_pose;

typedef struct cld_poses {
    const cld_dvec3 *positions;
    const cld_quat *rotations; /* Optional. */
} cld_poses;

/* ---- Shapes ---- */

typedef enum cld_shape_kind {
    CLD_SHAPE_UNKNOWN = -1, /* Only in an update: one that this library cannot describe. */
    CLD_SHAPE_REGISTERED = 0,
    CLD_SHAPE_SPHERE,
    CLD_SHAPE_BOX,
    CLD_SHAPE_CAPSULE,
    CLD_SHAPE_CYLINDER,
    CLD_SHAPE_CONE,
    CLD_SHAPE_ELLIPSOID,
    CLD_SHAPE_HULL,
    CLD_SHAPE_MESH,
    CLD_SHAPE_HEIGHTFIELD,
    CLD_SHAPE_COMPOUND,
    CLD_SHAPE_SCALED,
    CLD_SHAPE_TORUS,
    CLD_SHAPE_NURBS,
    CLD_SHAPE_IMPLICIT
} cld_shape_kind;

/* Primitives are solid and centred on the origin, with their axis along Y. */
typedef struct cld_round {
    float radius;
    float half_height; /* Of a capsule's straight part. A sphere has none. */
} cld_round;

typedef struct cld_hull {
    const cld_vec3 *points;
    size_t point_count;
} cld_hull;

typedef struct cld_mesh {
    const cld_vec3 *vertices;
    size_t vertex_count;
    const uint32_t *indices; /* 3 a triangle. */
    size_t triangle_count;
    const uint32_t *materials; /* Optional; 1 a triangle. */
    bool solid;                /* The inside counts too. The mesh must be closed. */
} cld_mesh;

typedef struct cld_heightfield {
    uint32_t columns, rows;
    float spacing_x, spacing_z;
    const float *heights;  /* Row after row. */
    const uint32_t *holes; /* Cells left out, as row * (columns - 1) + column. */
    size_t hole_count;
    const uint32_t *materials; /* Optional; 1 a cell. */
    bool flip_diagonals;
} cld_heightfield;

typedef struct cld_part {
    uint64_t shape; /* Registered. */
    cld_pose pose;
    uint32_t material;
} cld_part;

typedef struct cld_compound {
    const cld_part *parts;
    size_t part_count;
} cld_compound;

typedef struct cld_scaled {
    uint64_t shape; /* Registered. */
    cld_vec3 scale;
} cld_scaled;

typedef struct cld_torus {
    float major_radius; /* From the axis to the middle of the tube. */
    float minor_radius; /* Of the tube. */
} cld_torus;

typedef struct cld_nurbs_patch {
    uint32_t degree_u, degree_v;
    uint32_t count_u, count_v;
    const double *knots_u, *knots_v; /* count + degree + 1 of each. */
    const cld_dvec3 *points;         /* Not multiplied by the weights; v runs fastest. */
    const double *weights;           /* Optional; 1 a point. */
} cld_nurbs_patch;

typedef struct cld_nurbs {
    const cld_nurbs_patch *patches;
    size_t patch_count;
    bool solid; /* The patches enclose a volume, and it counts. */
} cld_nurbs;

typedef struct cld_term {
    double coefficient;
    uint32_t x, y, z; /* The power of each. */
} cld_term;

/* The solid where the sum of the terms is at most 0, cut to a box around the origin. */
typedef struct cld_implicit {
    const cld_term *terms;
    size_t term_count;
    cld_vec3 half_extents;
} cld_implicit;

/* `{.id = 7}` is the shape that was registered as 7. The functions below describe new ones. */
typedef struct cld_shape {
    cld_shape_kind kind;
    union {
        uint64_t id;
        cld_round round;       /* Sphere, capsule, cylinder and cone. */
        cld_vec3 half_extents; /* Box. */
        cld_vec3 radii;        /* Ellipsoid. */
        cld_hull hull;
        cld_mesh mesh;
        cld_heightfield heightfield;
        cld_compound compound;
        cld_scaled scaled;
        cld_torus torus;
        cld_nurbs nurbs;
        cld_implicit implicit;
    };
} cld_shape;

CLD_API cld_shape cld_shape_sphere(float radius);
CLD_API cld_shape cld_shape_box(float half_x, float half_y, float half_z);
CLD_API cld_shape cld_shape_capsule(float radius, float half_height);
CLD_API cld_shape cld_shape_cylinder(float radius, float half_height);
CLD_API cld_shape cld_shape_cone(float radius, float half_height);
CLD_API cld_shape cld_shape_ellipsoid(float radius_x, float radius_y, float radius_z);
CLD_API cld_shape cld_shape_hull(const cld_vec3 *points, size_t point_count);
CLD_API cld_shape cld_shape_mesh(const cld_vec3 *vertices, size_t vertex_count,
                                 const uint32_t *indices, size_t triangle_count);
CLD_API cld_shape cld_shape_torus(float major_radius, float minor_radius);
CLD_API cld_shape cld_shape_nurbs(const cld_nurbs_patch *patches, size_t patch_count);
CLD_API cld_shape cld_shape_implicit(const cld_term *terms, size_t term_count,
                                     cld_vec3 half_extents);

typedef struct cld_registration {
    uint64_t id;
    cld_shape shape;
} cld_registration;

typedef struct cld_shape_info {
    cld_vec3 bounds_min, bounds_max;
    uint64_t triangles, memory_bytes;
    const char *const *warnings; /* What was repaired. */
    size_t warning_count;
} cld_shape_info;

/* ---- Contacts ---- */

typedef enum cld_event {
    CLD_EVENT_BEGIN = 1, /* Came into contact; the row shows the first such moment. */
    CLD_EVENT_IMPACT,    /* Already in contact, and touched another surface. */
    CLD_EVENT_PENETRATE, /* Newly deeper than the world's penetration depth. */
    CLD_EVENT_EMERGE,    /* No longer that deep, but still in contact. */
    CLD_EVENT_STAY,      /* In contact at the end of the tick; only with cld_detail.stay. */
    CLD_EVENT_END,       /* Every BEGIN is followed by exactly one END or LOST. */
    CLD_EVENT_LOST       /* Ended because a body was removed or filtered out. */
} cld_event;

typedef enum cld_feature {
    CLD_FEATURE_UNSPECIFIED = 0,
    CLD_FEATURE_VERTEX,
    CLD_FEATURE_EDGE,
    CLD_FEATURE_FACE
} cld_feature;

/* Which optional parts of cld_contacts to fill. */
typedef struct cld_detail {
    bool stay, sites, manifolds, curves;
} cld_detail;

/* Where on a shape each row lies. Every column is NULL if sites were not sent. */
typedef struct cld_sites {
    const cld_feature *features;
    const uint32_t *parts;    /* The index in the outermost compound. */
    const uint32_t *elements; /* The triangle, cell or patch as uploaded. */
    const uint32_t *materials;
    const float *uv; /* 2 a row: a triangle's second and third weight, or a patch's parameters. */
} cld_sites;

typedef struct cld_manifolds {
    size_t count;
    const uint32_t *rows; /* The row of cld_contacts that each point belongs to. */
    const cld_dvec3 *points;
    const cld_vec3 *normals;
    const float *distances;
} cld_manifolds;

typedef struct cld_curve {
    uint32_t row;
    const cld_dvec3 *points;
    size_t point_count;
    bool closed;
} cld_curve;

/* Sorted by a, then b, with a < b. One pair's rows are in the order that they happened. */
typedef struct cld_contacts {
    size_t count;
    const uint64_t *a, *b;
    const cld_event *events;
    const float *times;      /* 0 is the last tick, 1 is this one. */
    const float *distances;  /* The gap, or minus the depth. */
    const cld_vec3 *normals; /* From a to b. */
    const cld_dvec3 *points; /* On a. The point on b is point + distance * normal. */
    cld_sites on_a, on_b;
    cld_manifolds manifolds;
    const cld_curve *curves;
    size_t curve_count;
} cld_contacts;

typedef struct cld_site {
    cld_feature feature;
    uint32_t part, element, material;
    float u, v;
} cld_site;

typedef struct cld_contact {
    uint64_t a, b;
    cld_event event;
    float time, distance;
    cld_vec3 normal;
    cld_dvec3 point;
    cld_site on_a, on_b;
} cld_contact;

/* One row, with zeros for what was not sent. All zeros if there is no such row. */
CLD_API cld_contact cld_contact_at(const cld_contacts *contacts, size_t index);

/* ---- Queries ---- */

typedef enum cld_query_kind {
    CLD_QUERY_UNKNOWN = -1, /* Only in an update: one that this library cannot describe. */
    CLD_QUERY_RAYS = 0,
    CLD_QUERY_SWEEPS,
    CLD_QUERY_OVERLAPS,
    CLD_QUERY_PAIR,
    CLD_QUERY_TOUCHING
} cld_query_kind;

typedef enum cld_pick {
    CLD_PICK_CLOSEST = 0,
    CLD_PICK_ANY, /* Fastest; fills only cld_hits.rows and cld_hits.bodies. */
    CLD_PICK_ALL  /* The first hit on each body. */
} cld_pick;

typedef struct cld_filter {
    uint64_t ignore_layers; /* Bit i stands for layer i. */
    const uint64_t *ignore_bodies;
    size_t ignore_body_count;
    const uint32_t *ignore_groups; /* Optional; 1 a ray, sweep or overlap. */
    bool sensors;                  /* Hit sensors too. */
} cld_filter;

/* The world of `from_tick`, blended toward `to_tick` if that is not 0. All zeros is now. */
typedef struct cld_rewind {
    uint64_t from_tick, to_tick;
    float blend;
} cld_rewind;

typedef struct cld_rays {
    size_t count;
    const cld_dvec3 *origins;
    const cld_vec3 *directions; /* Of any length but 0. */
    const float *lengths;       /* Optional. */
} cld_rays;

typedef struct cld_sweeps {
    cld_shape shape;
    size_t count;
    cld_poses starts, ends;
} cld_sweeps;

typedef struct cld_overlaps {
    cld_shape shape;
    size_t count;
    cld_poses poses;
    float max_distance;
} cld_overlaps;

/* A body of the world or, if `body` is 0, a shape at a pose. */
typedef struct cld_operand {
    uint64_t body;
    cld_shape shape;
    cld_pose pose;
} cld_operand;

/* Two shapes, however far apart: answered by one CLD_EVENT_STAY row. */
typedef struct cld_pair {
    cld_operand a, b;
    cld_detail detail;
    bool separation;
} cld_pair;

/* The present contacts of these bodies, or of all if there are none. */
typedef struct cld_touching {
    const uint64_t *bodies;
    size_t body_count;
    cld_detail detail;
} cld_touching;

typedef struct cld_query {
    cld_query_kind kind;
    union {
        cld_rays rays;
        cld_sweeps sweeps;
        cld_overlaps overlaps;
        cld_pair pair;
        cld_touching touching;
    };
    cld_filter filter;
    cld_rewind rewind;
    cld_pick pick;
    uint32_t max_hits; /* A row, with CLD_PICK_ALL. 0 is the server's limit. */
} cld_query;

/* Sorted by row, then distance, then body. A row that hit nothing does not appear. */
typedef struct cld_hits {
    size_t count;
    const uint32_t *rows; /* Which ray, sweep, overlap or move. */
    const uint64_t *bodies;
    const float *distances;  /* Rays: metres. Sweeps: a fraction. Overlaps: gap, or minus depth. */
    const cld_dvec3 *points; /* On the body. */
    const cld_vec3 *normals; /* From the body toward the ray or shape. */
    cld_sites sites;
    const uint32_t *truncated; /* Rows that had more than `max_hits`. */
    size_t truncated_count;
} cld_hits;

typedef struct cld_hit {
    uint32_t row;
    uint64_t body;
    float distance;
    cld_dvec3 point;
    cld_vec3 normal;
    cld_site site;
} cld_hit;

/* One hit, with zeros for what was not sent. All zeros if there is no such hit. */
CLD_API cld_hit cld_hit_at(const cld_hits *hits, size_t index);

typedef struct cld_answer {
    cld_error error;       /* Why this query alone failed, if it did. */
    cld_hits hits;         /* For rays, sweeps and overlaps. */
    cld_contacts contacts; /* For pair and touching. */
    const cld_rejection *rejections;
    size_t rejection_count;
    cld_vec3 separation; /* If a pair asked for it: a short translation of b that clears a. */
} cld_answer;

typedef struct cld_answers {
    uint64_t tick;
    const cld_answer *answers; /* One for each query. */
    size_t answer_count;
} cld_answers;

/* ---- Bodies and ticks ---- */

typedef enum cld_motion {
    CLD_MOTION_SWEPT = 0, /* The whole path between two ticks is tested. */
    CLD_MOTION_DISCRETE,  /* Only the pose at each tick is, unless the other body is swept. */
    CLD_MOTION_STATIC
} cld_motion;

typedef struct cld_character {
    float step_height, max_slope, snap_distance, skin;
} cld_character;

/* Two bodies are tested unless both are static, they share a group, or either ignores the other's
 * layer. */
typedef struct cld_body {
    uint64_t id;
    cld_shape shape;
    cld_pose pose;
    cld_motion motion;
    uint32_t layer; /* 0 to 63. */
    uint64_t ignore_layers;
    uint32_t group;                 /* 0 is no group. */
    bool sensor;                    /* Reports contacts, but stops no character or query. */
    const cld_character *character; /* Optional; lets cld_moves drive this body. */
} cld_body;

/* A body travels in a straight line while it turns at an even rate. Others stay where they are. */
typedef struct cld_transforms {
    size_t count;
    const uint64_t *ids;
    const cld_dvec3 *positions;
    const cld_quat *rotations; /* Optional. */
    const cld_vec3 *spins;     /* Optional; axis times angle, for half a circle or more. */
    const uint64_t *teleports; /* Of `ids`, those that jump. */
    size_t teleport_count;
} cld_transforms;

typedef struct cld_moves {
    size_t count;
    const uint64_t *ids;
    const cld_vec3 *displacements; /* Gravity included. */
} cld_moves;

/* Applied in this order. Contacts are found between `moves` and `queries`. */
typedef struct cld_tick_input {
    uint64_t number; /* Greater than the last. 0 takes the next, so is not safe to send twice. */
    const uint64_t *remove;
    size_t remove_count;
    const cld_body *put; /* Adds, or replaces and teleports. A transform sweeps on from there. */
    size_t put_count;
    cld_transforms transforms;
    cld_moves moves;
    const cld_query *queries;
    size_t query_count;
    cld_detail detail;
} cld_tick_input;

typedef struct cld_move_results {
    size_t count; /* One for each move. */
    const cld_dvec3 *positions;
    const uint64_t *ground; /* The body stood on, or 0. */
    const cld_vec3 *ground_normals;
    cld_hits hits;
} cld_move_results;

typedef struct cld_tick_result {
    uint64_t number;
    cld_contacts contacts;
    cld_move_results moves;
    const cld_answer *answers; /* One for each query. */
    size_t answer_count;
    const cld_rejection *rejections;
    size_t rejection_count;
    cld_error overflow; /* Set if there were too many pairs, so that contacts were not updated. */
    uint32_t compute_microseconds;
} cld_tick_result;

/* What a subscriber is told. Each part is NULL or 0 if this update is not about it. */
typedef struct cld_update {
    const cld_registration *register_shape;
    uint64_t release_shape;
    const cld_tick_input *tick;
    const cld_tick_result *result;
    bool catching_up; /* This tells the world so far, and more of that follows. */
} cld_update;

/* ---- Worlds ---- */

typedef enum cld_open_mode {
    CLD_OPEN_CREATE = 0,
    CLD_OPEN_RESUME, /* Takes an existing world over from its owner. */
    CLD_OPEN_JOIN    /* As a guest, who may ask and subscribe. */
} cld_open_mode;

typedef struct cld_settings {
    float contact_distance, penetration_depth;          /* 0 is the default, 5 mm... */
    bool zero_contact_distance, zero_penetration_depth; /* ...unless these say that 0 is meant. */
    uint32_t history_ticks;                             /* How far back queries may rewind. */
    cld_vec3 up;                                        /* For characters. Default 0, 1, 0. */
    bool keep;                                          /* Outlive the owner until destroyed. */
} cld_settings;

typedef struct cld_open_options {
    const char *world; /* NULL or empty: a private world that ends with the connection. */
    cld_open_mode mode;
    const char *token;
    cld_settings settings; /* With CLD_OPEN_CREATE. */
    uint64_t epoch;        /* To resume or join only this world, not a later one of its name. */
    bool only_if_unowned;  /* With CLD_OPEN_RESUME: an owner means CLD_FAILED_PRECONDITION. */
} cld_open_options;

typedef struct cld_limit {
    const char *name;
    uint64_t value;
} cld_limit;

typedef struct cld_opened {
    uint64_t epoch;
    uint64_t tick; /* The last one applied. */
    cld_settings settings;
    const cld_limit *limits;
    size_t limit_count;
    const char *server_version;
} cld_opened;

typedef struct cld_world_status {
    const char *name;
    uint64_t tick, shapes, bodies, contacts, memory_bytes;
    bool owned;
    uint64_t epoch, pairs, clients;
    uint64_t ticks_applied, busy_microseconds; /* So far. */
} cld_world_status;

typedef struct cld_status {
    const char *server_version;
    const cld_world_status *worlds;
    size_t world_count;
} cld_status;

/* ---- The client ---- */

typedef struct cld_client cld_client;

typedef struct cld_options {
    int timeout_ms;          /* For connecting and for each blocking call. Default 10 s. */
    unsigned workers;        /* Threads of an `embedded:` engine. Default 1. */
    size_t max_buffer_bytes; /* For unsent requests, and for unread messages. Default 256 MiB. */
    /* For a `tls:` address, whose certificate must chain to a trusted one and bear its name. */
    const char *tls_ca_file;     /* PEM certificates to trust. Default: the system's. */
    const char *tls_server_name; /* Default: the address's host. */
    bool tls_skip_verify;        /* Trust anyone, including whoever intercepts the connection. */
    /* How long to try to replace a connection that is lost, or whose server is stopping. The world
     * is resumed, or else rebuilt from a copy kept here, and unanswered requests are sent again, so
     * the game sees only a pause: even cld_poll waits then. Default 10 s. */
    int reconnect_ms;
    bool no_reconnect; /* Report a loss at once, as CLD_DISCONNECTED, and keep no copy. */
} cld_options;

/* Since cld_connect. */
typedef struct cld_reconnections {
    uint64_t connections; /* Each has a new cld_descriptor, though perhaps of the same number. */
    uint64_t rebuilds;    /* After one, the history for rewinding starts anew. */
} cld_reconnections;

/* `options` may be NULL. Returns NULL only if memory ran out. */
CLD_API cld_client *cld_create(const cld_options *options);
CLD_API void cld_destroy(cld_client *client);

/* `address` is HOST:PORT, [IPV6]:PORT, tls:HOST:PORT, unix:PATH, or embedded: for an engine of
 * this client's own. NULL is CLD_DEFAULT_ADDRESS. Drops any earlier connection, and its unread
 * messages. */
CLD_API cld_code cld_connect(cld_client *client, const char *address);
CLD_API bool cld_is_connected(const cld_client *client);
CLD_API cld_reconnections cld_get_reconnections(const cld_client *client);
CLD_API void cld_set_timeout(cld_client *client, int timeout_ms);

/* Why the latest call that failed did so. Valid until another call fails. */
CLD_API const char *cld_last_error(const cld_client *client);

/* The protocol's names in lower case, such as "not_found" and "begin". */
CLD_API const char *cld_code_name(cld_code code);
CLD_API const char *cld_event_name(cld_event event);
CLD_API const char *cld_version(void);

/* ---- Blocking calls ----
 * The last argument receives the result, or NULL on failure, and may itself be NULL. A result is
 * valid until the same function is next called on that client. After CLD_TIMEOUT it is as if the
 * request had gone through cld_send: it still takes effect, and cld_poll gives its response. */

/* A connection works on one world. NULL `options` create a private one. */
CLD_API cld_code cld_open(cld_client *client, const cld_open_options *options,
                          const cld_opened **opened);
CLD_API cld_code cld_close(cld_client *client, bool destroy);
CLD_API cld_code cld_get_status(cld_client *client, const char *token, const cld_status **status);
CLD_API cld_code cld_register_shape(cld_client *client, uint64_t id, cld_shape shape,
                                    const cld_shape_info **info);
CLD_API cld_code cld_release_shape(cld_client *client, uint64_t id);
CLD_API cld_code cld_tick(cld_client *client, const cld_tick_input *tick,
                          const cld_tick_result **result);
CLD_API cld_code cld_ask(cld_client *client, const cld_query *queries, size_t query_count,
                         const cld_answers **answers);
/* Updates then come from cld_poll. `scene` adds shapes, ticks and answers to the contacts. */
CLD_API cld_code cld_subscribe(cld_client *client, bool scene);

/* ---- Send and poll ---- */

typedef enum cld_request_kind {
    CLD_REQUEST_OPEN = 1,
    CLD_REQUEST_CLOSE,
    CLD_REQUEST_GET_STATUS,
    CLD_REQUEST_REGISTER_SHAPE,
    CLD_REQUEST_RELEASE_SHAPE,
    CLD_REQUEST_TICK,
    CLD_REQUEST_ASK,
    CLD_REQUEST_SUBSCRIBE
} cld_request_kind;

typedef struct cld_queries {
    const cld_query *queries;
    size_t query_count;
} cld_queries;

typedef struct cld_request {
    cld_request_kind kind;
    union {
        cld_open_options open;
        bool destroy;      /* Close. */
        const char *token; /* Get status. */
        cld_registration register_shape;
        uint64_t release_shape;
        cld_tick_input tick;
        cld_queries ask;
        bool scene; /* Subscribe. */
    };
} cld_request;

typedef enum cld_message_kind {
    CLD_MESSAGE_ERROR = 1, /* The request was refused. */
    CLD_MESSAGE_DONE,      /* For close, release shape and subscribe. */
    CLD_MESSAGE_OPENED,
    CLD_MESSAGE_STATUS,
    CLD_MESSAGE_SHAPE_INFO,
    CLD_MESSAGE_TICK_RESULT,
    CLD_MESSAGE_ANSWERS,
    CLD_MESSAGE_UPDATE, /* Pushed to a subscriber. */
    CLD_MESSAGE_NOTICE  /* Pushed: draining, superseded, lagging, or a bad frame. */
} cld_message_kind;

typedef struct cld_message {
    cld_message_kind kind;
    uint64_t request; /* The id from cld_send, or 0 if the message was pushed. */
    cld_error error;  /* Of an error or a notice. */
    union {
        cld_opened opened;
        cld_status status;
        cld_shape_info shape_info;
        cld_tick_result tick_result;
        cld_answers answers;
        cld_update update;
    };
} cld_message;

/* Queues a request and never waits. Requests take effect in order, and each gets one message that
 * carries its `id`, which may be NULL. Blocking calls can be mixed in. */
CLD_API cld_code cld_send(cld_client *client, const cld_request *request, uint64_t *id);

/* The id of the latest request, such as a blocking call that timed out. */
CLD_API uint64_t cld_last_request(const cld_client *client);

/* Sends what is queued and gives the next message, valid until the next cld_poll. Returns
 * CLD_TIMEOUT if none came in `timeout_ms`; here 0 means not to wait. */
CLD_API cld_code cld_poll(cld_client *client, int timeout_ms, const cld_message **message);

/* For your own event loop; -1 when not connected. Call cld_poll until it returns CLD_TIMEOUT, then
 * sleep until the descriptor is readable or, if cld_wants_write, writable. Only watch it. */
CLD_API int cld_descriptor(const cld_client *client);
CLD_API bool cld_wants_write(const cld_client *client);

#ifdef __cplusplus
}
#endif

#endif
