#include <string.h>

#include "base/macros.h"
#include "cli/protojson.h"
#include "cli/scratch.h"
#include "collide.pb-c.h"

static json_t *parse(const char *text) {
    json_t *json = json_load_file(scratch_write_json("message.json", text), 0, NULL);
    assert_non_null(json);
    return json;
}

/* Through the wire format, so that presence and layout are protobuf-c's own. */
static void expect_round_trip(const ProtobufCMessageDescriptor *type, const char *from,
                              const char *to) {
    json_t *given = parse(from), *expected = parse(to != NULL ? to : from);
    arena memory = {0};
    ProtobufCMessage *message = NULL;
    error err;
    if (protojson_to_message(given, type, &memory, &message, &err) != STATUS_OK) {
        fail_msg("%s: %s", from, err.message);
    }
    uint8_t wire[512];
    assert_in_range(protobuf_c_message_get_packed_size(message), 0, sizeof wire);
    const size_t size = protobuf_c_message_pack(message, wire);
    ProtobufCMessage *received = protobuf_c_message_unpack(type, NULL, size, wire);
    json_t *found = protojson_from_message(received);
    if (!json_equal(found, expected)) {
        fail_msg("%s came back as %s", from, json_dumps(found, 0));
    }
    protobuf_c_message_free_unpacked(received, NULL);
    json_decref(found);
    json_decref(expected);
    json_decref(given);
    arena_free(&memory);
}

static void test_requests(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{'id':'18446744073709551615','getStatus':{}}"},
        {"{'id':9007199254740993}", "{'id':'9007199254740993'}"},
        {"{'id':1e3,'get_status':{'token':''}}", "{'id':'1000','getStatus':{}}"},
        {"{'id':0,'open':null,'close':{'destroy':false}}", "{'close':{}}"},
        {"{'open':{'world':'\xc3\xa9','mode':3}}",
         "{'open':{'world':'\xc3\xa9','mode':'OPEN_MODE_JOIN'}}"},
        {"{'open':{'mode':77,'settings':{'contactDistance':0.0,'keep':true}}}"},
        {"{'tick':{'put':[{'id':'1','group':4294967295,'shape':{'sphere':{'radius':0.1}}},{}]}}"},
        {"{'tick':{'transforms':{'positions':[0.30000000000000004,'NaN','-Infinity']}}}"},
        {"{'tick':{'moves':{'displacements':['1.5',2,3.4028235e38]}}}",
         "{'tick':{'moves':{'displacements':[1.5,2.0,3.4028235e38]}}}"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_round_trip(&collide__v1__request__descriptor, cases[i][0], cases[i][1]);
    }
}

static void test_maps_and_enum_columns(void **state) {
    (void)state;
    const ProtobufCMessageDescriptor *type = &collide__v1__response__descriptor;
    expect_round_trip(type, "{'opened':{'limits':{'frame_bytes':'9','none':'0'}}}", NULL);
    expect_round_trip(type, "{'tickResult':{'contacts':{'events':['EVENT_BEGIN','EVENT_END']}}}",
                      NULL);
}

static void test_errors_give_the_path(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[]", "Request: expected an object, not []"},
        {"{'id':-1}", "Request.id: expected an unsigned 64-bit integer, not -1"},
        {"{'id':'18446744073709551616'}", "Request.id: expected an unsigned 64-bit"},
        {"{'id':1.5}", "Request.id: expected an unsigned 64-bit"},
        {"{'id':9007199254740993.0}", "Request.id: expected an unsigned 64-bit"},
        {"{'tick':{'put':[{},{'layer':4294967296}]}}",
         "Request.tick.put[1].layer: expected an unsigned 32-bit"},
        {"{'tick':{'remove':1}}", "Request.tick.remove: expected an array"},
        {"{'tick':{'moves':{'displacements':[1e39]}}}",
         "displacements[0]: expected a number that fits"},
        {"{'close':{'destory':true}}", "Request.close.destory: no such field; Close has destroy"},
        {"{'close':{'destroy':1}}", "expected true or false"},
        {"{'open':{'mode':'JOIN'}}",
         "'JOIN' is not one of OPEN_MODE_UNSPECIFIED, OPEN_MODE_CREATE"},
        {"{'open':{},'close':{}}", "Request.close: cannot be given together with open"},
        {"{'open':{'settings':{'history_ticks':1,'historyTicks':2}}}",
         "also given as historyTicks"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        json_t *json = parse(cases[i][0]);
        arena memory = {0};
        ProtobufCMessage *message = NULL;
        error err = {0};
        const status result =
            protojson_to_message(json, &collide__v1__request__descriptor, &memory, &message, &err);
        if (result != STATUS_INVALID_ARGUMENT || strstr(err.message, cases[i][1]) == NULL) {
            fail_msg("%s: '%s' does not say '%s'", cases[i][0], err.message, cases[i][1]);
        }
        arena_free(&memory);
        json_decref(json);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_requests),
        cmocka_unit_test(test_maps_and_enum_columns),
        cmocka_unit_test(test_errors_give_the_path),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
