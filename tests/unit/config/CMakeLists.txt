collide_test(config SOURCES test_config.c USES collide_config test_folder)
target_compile_definitions(test_config PRIVATE
  SAMPLE_PATH="${PROJECT_SOURCE_DIR}/config/collided.conf")
