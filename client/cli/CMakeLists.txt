# All but main, so that tests can link it.
collide_layer(cli
  SOURCES body.c escape.c help.c model.c options.c outcome.c output.c parse.c polynomial.c
          progress.c protojson_read.c protojson_write.c report.c session.c shape.c value.c
          commands/destroy.c commands/distance.c commands/inspect.c commands/load.c commands/move.c
          commands/put.c commands/ray.c commands/remove.c commands/send.c commands/status.c
          commands/sweep.c commands/top.c commands/watch.c
          query.c commands/overlap.c commands/touching.c commands/walk.c
          verify.c wire.c commands/record.c commands/replay.c
          commands/view.c view/engine.c view/feed.c view/http.c view/site.c view/subject.c
  BELOW collide_base collide_import collide_proto collide_static PkgConfig::JANSSON
  USES collide_link collide_recording collide_service collide_world ${HTTP_PARSER_LIBRARY}
       OpenSSL::Crypto)

add_executable(collide_program main.c)
set_target_properties(collide_program PROPERTIES OUTPUT_NAME collide)
target_link_libraries(collide_program PRIVATE collide_cli)
