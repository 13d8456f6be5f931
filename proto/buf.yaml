version: v2
lint:
  use: [STANDARD]
  except:
    # The schema is one file, which users copy into their own trees.
    - PACKAGE_DIRECTORY_MATCH
    # Motion and Pick default to their most useful value, which so costs no bytes. Clients rely on it.
    - ENUM_ZERO_VALUE_SUFFIX
breaking:
  # Against released.binpb. The strictest set: it guards the names in generated code and in JSON too.
  use: [FILE]
