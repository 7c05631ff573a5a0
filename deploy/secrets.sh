#!/bin/sh
# Writes new random secrets into .env in the current folder, for Compose and for Kubernetes.
set -eu

if [ -e .env ]; then
    echo ".env exists. PostgreSQL keeps its first password, so edit the file instead." >&2
    exit 1
fi
umask 077
for name in COREX_TOKEN COREX_SERVICE_TOKEN COREX_METRICS_TOKEN \
    STORE_ACCESS_KEY STORE_SECRET_KEY TEMPORAL_DATABASE_PASSWORD; do
    bytes=20
    [ $name != STORE_ACCESS_KEY ] || bytes=10  # S3's have 20 characters
    echo "$name=$(od -An -N$bytes -tx1 /dev/urandom | tr -d ' \n')"
done > .env
