# Subcool on one machine, reachable from that machine only, with its store on a volume.
#
#   export SUBCOOL_TOKEN=$(openssl rand -hex 32)
#   docker compose --file deploy/compose.yaml up --build
#   subcool models list --endpoint http://127.0.0.1:50051
#
# For the console and live readings, mount a fleet's folder and add "--fleet=/fleet/fleet.toml", "--http=[::]:8080" and
# "--every=15m" to the command.
name: subcool

services:
  subcool:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --role=gateway, "--listen=[::]:50051", --write-token-file=/run/secrets/token]
    environment:
      SUBCOOL_STORE: /home/subcool/store
    # A new volume takes this folder's permissions from the image, so the image's user can write to it.
    volumes: ["home:/home/subcool"]
    secrets: [token]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

secrets:
  token:
    environment: SUBCOOL_TOKEN

volumes:
  home:
