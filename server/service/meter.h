/* Feeds the metrics and the operator's log. For the transport's thread only. */
#pragma once
#include "service/client.h"

/* Counts a task that has come back, before its turn ends. */
void meter_task(const task *work);

/* Counts an event and tells the service's observer. The pointers are NULL where they do not apply.
 */
void meter_report(service *host, service_event_kind kind, const room *place,
                  const service_client *client, const error *reason);
