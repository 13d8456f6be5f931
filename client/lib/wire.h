/* The generated protocol types, under names short enough to read. */
#pragma once
#include "collide.pb-c.h"

/* Which member of a oneof is set, as in WIRE_CASE(SHAPE, BOX). */
#define WIRE_CASE(message, member) COLLIDE__V1__##message##__KIND_##member
#define WIRE_MODE(mode) COLLIDE__V1__OPEN_MODE__OPEN_MODE_##mode

typedef Collide__V1__Answer wire_answer;
typedef Collide__V1__Ask wire_ask;
typedef Collide__V1__Body wire_body;
typedef Collide__V1__Box wire_box;
typedef Collide__V1__Capsule wire_capsule;
typedef Collide__V1__Character wire_character;
typedef Collide__V1__Close wire_close;
typedef Collide__V1__Compound wire_compound;
typedef Collide__V1__Cone wire_cone;
typedef Collide__V1__Contacts wire_contacts;
typedef Collide__V1__Curve wire_curve;
typedef Collide__V1__Cylinder wire_cylinder;
typedef Collide__V1__Detail wire_detail;
typedef Collide__V1__Ellipsoid wire_ellipsoid;
typedef Collide__V1__Error wire_error;
typedef Collide__V1__Filter wire_filter;
typedef Collide__V1__GetStatus wire_get_status;
typedef Collide__V1__Heightfield wire_heightfield;
typedef Collide__V1__Hits wire_hits;
typedef Collide__V1__Hull wire_hull;
typedef Collide__V1__Implicit wire_implicit;
typedef Collide__V1__Manifolds wire_manifolds;
typedef Collide__V1__Mesh wire_mesh;
typedef Collide__V1__Motion wire_motion;
typedef Collide__V1__MoveResults wire_move_results;
typedef Collide__V1__Moves wire_moves;
typedef Collide__V1__Nurbs wire_nurbs;
typedef Collide__V1__NurbsPatch wire_nurbs_patch;
typedef Collide__V1__Open wire_open;
typedef Collide__V1__Opened wire_opened;
typedef Collide__V1__Operand wire_operand;
typedef Collide__V1__Overlaps wire_overlaps;
typedef Collide__V1__Pair wire_pair;
typedef Collide__V1__Part wire_part;
typedef Collide__V1__Pick wire_pick;
typedef Collide__V1__Pose wire_pose;
typedef Collide__V1__Poses wire_poses;
typedef Collide__V1__Query wire_query;
typedef Collide__V1__Rays wire_rays;
typedef Collide__V1__RegisterShape wire_register_shape;
typedef Collide__V1__Rejection wire_rejection;
typedef Collide__V1__ReleaseShape wire_release_shape;
typedef Collide__V1__Request wire_request;
typedef Collide__V1__Response wire_response;
typedef Collide__V1__Rewind wire_rewind;
typedef Collide__V1__Scaled wire_scaled;
typedef Collide__V1__Settings wire_settings;
typedef Collide__V1__Shape wire_shape;
typedef Collide__V1__ShapeInfo wire_shape_info;
typedef Collide__V1__Sites wire_sites;
typedef Collide__V1__Sphere wire_sphere;
typedef Collide__V1__Status wire_status;
typedef Collide__V1__Subscribe wire_subscribe;
typedef Collide__V1__Sweeps wire_sweeps;
typedef Collide__V1__Term wire_term;
typedef Collide__V1__Tick wire_tick;
typedef Collide__V1__TickResult wire_tick_result;
typedef Collide__V1__Torus wire_torus;
typedef Collide__V1__Touching wire_touching;
typedef Collide__V1__Transforms wire_transforms;
typedef Collide__V1__Update wire_update;
typedef Collide__V1__WorldStatus wire_world_status;
