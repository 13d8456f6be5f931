/* The blocking calls. */
#include "lib/client.h"

cld_code cld_open(cld_client *client, const cld_open_options *options, const cld_opened **opened) {
    const cld_request request = {.kind = CLD_REQUEST_OPEN,
                                 .open = options == NULL ? (cld_open_options){0} : *options};
    const cld_message *response = NULL;
    const cld_code code = client_call(client, &request, &response);
    if (opened != NULL) {
        *opened = code == CLD_OK ? &response->opened : NULL;
    }
    return code;
}

cld_code cld_close(cld_client *client, bool destroy) {
    const cld_request request = {.kind = CLD_REQUEST_CLOSE, .destroy = destroy};
    const cld_message *response = NULL;
    return client_call(client, &request, &response);
}

cld_code cld_get_status(cld_client *client, const char *token, const cld_status **status) {
    const cld_request request = {.kind = CLD_REQUEST_GET_STATUS, .token = token};
    const cld_message *response = NULL;
    const cld_code code = client_call(client, &request, &response);
    if (status != NULL) {
        *status = code == CLD_OK ? &response->status : NULL;
    }
    return code;
}

cld_code cld_register_shape(cld_client *client, uint64_t id, cld_shape shape,
                            const cld_shape_info **info) {
    const cld_request request = {.kind = CLD_REQUEST_REGISTER_SHAPE, .register_shape = {id, shape}};
    const cld_message *response = NULL;
    const cld_code code = client_call(client, &request, &response);
    if (info != NULL) {
        *info = code == CLD_OK ? &response->shape_info : NULL;
    }
    return code;
}

cld_code cld_release_shape(cld_client *client, uint64_t id) {
    const cld_request request = {.kind = CLD_REQUEST_RELEASE_SHAPE, .release_shape = id};
    const cld_message *response = NULL;
    return client_call(client, &request, &response);
}

cld_code cld_tick(cld_client *client, const cld_tick_input *tick, const cld_tick_result **result) {
    const cld_request request = {.kind = CLD_REQUEST_TICK,
                                 .tick = tick == NULL ? (cld_tick_input){0} : *tick};
    const cld_message *response = NULL;
    const cld_code code = client_call(client, &request, &response);
    if (result != NULL) {
        *result = code == CLD_OK ? &response->tick_result : NULL;
    }
    return code;
}

cld_code cld_ask(cld_client *client, const cld_query *queries, size_t query_count,
                 const cld_answers **answers) {
    const cld_request request = {.kind = CLD_REQUEST_ASK, .ask = {queries, query_count}};
    const cld_message *response = NULL;
    const cld_code code = client_call(client, &request, &response);
    if (answers != NULL) {
        *answers = code == CLD_OK ? &response->answers : NULL;
    }
    return code;
}

cld_code cld_subscribe(cld_client *client, bool scene) {
    const cld_request request = {.kind = CLD_REQUEST_SUBSCRIBE, .scene = scene};
    const cld_message *response = NULL;
    return client_call(client, &request, &response);
}
