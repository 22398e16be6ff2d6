version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
  # Only the gateway's services are public. What the services behind it store is held to its format by the fixtures
  # in integration-tests/stored.
  ignore:
    - subcool/v1/classifier_store.proto
    - subcool/v1/diagnosis.proto
    - subcool/v1/evidence.proto
    - subcool/v1/features.proto
    - subcool/v1/patterns.proto
  # These two also hold settings and reports that ExplorationService shares, so only their RPCs may go.
  ignore_only:
    RPC_NO_DELETE:
      - subcool/v1/augmentation.proto
      - subcool/v1/embedding.proto
