/* Streams a world to the page: its Opened, and then the Updates of a subscription to the scene. A
 * fault ends the stream as an Error or a notice.
 *
 * Each Response follows a head of three big-endian numbers: its size (4 bytes), the microseconds
 * since the stream or the recording began (8), and its offset in the recording, or 0 (8). */
#pragma once
#include "cli/session.h"
#include "cli/view/http.h"

/* Joins the world of --world as a guest of its own. It reads only as fast as the page does, so the
 * server drops a page that falls behind, as it does any subscriber. */
void feed_world(const session *run, const http_request *request);

/* From the entry at `offset`, or with 0 from the start. */
void feed_recording(int descriptor, uint64_t offset, const http_request *request);
