version: v2
inputs:
  - directory: ../../proto
plugins:
  - local: protoc-gen-ts_proto
    out: src/gen
    opt: [forceLong=bigint, importSuffix=.js, outputJsonMethods=false, useExactTypes=false]
