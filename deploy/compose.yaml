# Subcool and an S3 server on one machine, both reachable from that machine only.
#
#   export SUBCOOL_TOKEN=$(openssl rand -hex 32) S3_PASSWORD=$(openssl rand -hex 32)
#   docker compose --file deploy/compose.yaml up --build
#   subcool models list --endpoint http://127.0.0.1:50051
name: subcool

services:
  subcool:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --role=gateway, "--listen=0.0.0.0:50051", --write-token-file=/run/secrets/token]
    environment:
      SUBCOOL_STORE: s3://subcool
      AWS_ENDPOINT: http://s3:9000
      AWS_ALLOW_HTTP: "true"
      AWS_ACCESS_KEY_ID: subcool
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?set S3_PASSWORD to a secret of at least 8 characters}
    secrets: [token]
    ports: ["127.0.0.1:50051:50051"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on: [s3]

  s3:
    image: minio/minio:RELEASE.2025-01-20T14-49-07Z
    # On a single drive, a folder is a bucket.
    entrypoint: [sh, -c, "mkdir -p /data/subcool && exec minio server /data"]
    environment:
      MINIO_ROOT_USER: subcool
      MINIO_ROOT_PASSWORD: ${S3_PASSWORD:?set S3_PASSWORD to a secret of at least 8 characters}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["store:/data"]
    ports: ["127.0.0.1:9000:9000"]
    restart: unless-stopped

secrets:
  token:
    environment: SUBCOOL_TOKEN

volumes:
  store:
