collide_layer(service
  SOURCES
    access.c buffer.c catalog.c client.c decode_field.c decode_query.c decode_shape.c decode_tick.c
    encode_result.c encode_scene.c holds.c inbox.c lanes.c ledger.c limit.c lobby.c meter.c outbox.c reply.c room.c
    scan.c serve.c serve_ask.c serve_shape.c serve_subscribe.c serve_tick.c service.c stream.c
    task.c recorder.c utf8.c
  BELOW collide_base
  USES collide_recording collide_world collide_proto PkgConfig::XXHASH OpenSSL::Crypto)
