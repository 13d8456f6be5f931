/* The one blocking call that all the others are made of. */
#pragma once
#include <collide/collide.h>

/* Sends the request and waits for its response, which is set only with CLD_OK. Other messages that
 * come meanwhile are kept for cld_poll. */
cld_code client_call(cld_client *client, const cld_request *request, const cld_message **response);
