#!/bin/sh
# Cargo compiles the workspace's own crates through this, so dependencies are not measured.
exec "$@" -C instrument-coverage --cfg coverage
