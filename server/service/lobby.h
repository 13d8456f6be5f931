/* Which worlds exist and who is in them: Open, Close and GetStatus, and the end of a world. */
#pragma once
#include "service/client.h"

/* Answers one of those three requests, or starts to, unless it returns an error. */
status lobby_serve(service_client *client, const envelope *request, buffer *frame, error *err);

/* Takes the client out of its room, if it is in one. An owner abandons the world. */
void lobby_leave(service_client *client);

/* Frees the name and dismisses the members. The room lasts until its tasks are done. */
void lobby_end_room(room *place, const error *reason);

/* Closes each client whose token no longer lets it be where it is. */
void lobby_review_access(service *host);

/* Ends the abandoned worlds whose grace period is over, and closes the clients that took too long
 * to open one. */
void lobby_expire(service *host);

/* How long until that is next due; -1 for never. */
int64_t lobby_timeout_ms(const service *host);
