/* The standard JSON mapping of proto3, for any message, from its protobuf-c descriptor. It covers
 * every type but `bytes`, which the protocol does not use. */
#pragma once
#include <jansson.h>
#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/error.h"

/* Names are in lowerCamelCase, 64-bit integers are strings, and defaults are left out. */
json_t *protojson_from_message(const ProtobufCMessage *message);

/* Takes either spelling of a name, and numbers bare or quoted. The message lives in `memory` and
 * borrows the strings of `json`. An error gives the path of the field. */
status protojson_to_message(const json_t *json, const ProtobufCMessageDescriptor *type,
                            arena *memory, ProtobufCMessage **out, error *err);
