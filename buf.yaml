version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENTS
  ignore_only:
    # The records are no API, and their fields are those of package matchmaker.
    COMMENTS:
      - proto/symmatch/store
breaking:
  use:
    - FILE
