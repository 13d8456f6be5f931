/* Brings a new connection to where the lost one was: in its world, which is resumed if possible and
 * else rebuilt, and with the unanswered requests sent again. */
#pragma once
#include "lib/keeper.h"

/* Waits up to `timeout_ms` for each response. After a failure the link is good only for closing,
 * and the keeper is fit for another try. */
cld_code restore(keeper *kept, server_link *link, int timeout_ms, bool *rebuilt, failure *why);
