#!/usr/bin/env bash
# A first look at a running server, by reflection and with no .proto files: examples/grpcurl.sh [ADDRESS]
set -euo pipefail
address=${1:-127.0.0.1:50051}

# For any server but a local one, put `-cacert ca.crt` in place of -plaintext.
options=(-plaintext)
if [ -n "${SUBCOOL_TOKEN:-}" ]; then
  # grpcurl fills the token in itself, which keeps it off the command line.
  options+=(-expand-headers -H 'authorization: Bearer ${SUBCOOL_TOKEN}')
fi

grpcurl "${options[@]}" "$address" list
grpcurl "${options[@]}" "$address" describe subcool.v1.ModelService
grpcurl "${options[@]}" -d '{"service": "subcool.v1.DetectionService"}' "$address" grpc.health.v1.Health/Check

# Which faults would these sensors reveal?
grpcurl "${options[@]}" -d '{"kind": "dx", "sensors": ["subcooling", "suction_superheat", "discharge_temp", "power"]}' \
  "$address" subcool.v1.DetectionService/ListDetectableFaults
