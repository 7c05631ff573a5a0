#!/bin/sh
# Makes Temporal's two databases, or brings them up to this version. Each step is safe to repeat.
# The tool reads SQL_HOST, SQL_USER and SQL_PASSWORD.
set -eu
export SQL_PLUGIN=postgres12 SQL_PORT=5432

migrate() {
    temporal-sql-tool --database "$1" create-database
    temporal-sql-tool --database "$1" setup-schema --version 0.0
    temporal-sql-tool --database "$1" update-schema \
        --schema-dir "/etc/temporal/schema/postgresql/v12/$2/versioned"
}

migrate temporal temporal
migrate temporal_visibility visibility
