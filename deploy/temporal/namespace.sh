#!/bin/sh
# Makes TEMPORAL_NAMESPACE at TEMPORAL_ADDRESS unless it is there. It keeps trying for two minutes.
set -eu

namespace() {
    temporal operator namespace "$@" --address "$TEMPORAL_ADDRESS" --namespace "$TEMPORAL_NAMESPACE"
}

for _ in $(seq 24); do
    # The store keeps each job's outcome, so a history is only of use for a look at a failure.
    if namespace describe > /dev/null 2>&1 || namespace create --retention 72h; then
        exit 0
    fi
    sleep 5
done
exit 1
