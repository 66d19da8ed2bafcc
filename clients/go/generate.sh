#!/usr/bin/env bash
# Regenerates featdpb from api/featd.proto. With --check, only fails if featdpb is stale.
set -euo pipefail
cd "$(dirname "$0")"

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
mkdir "$scratch/featdpb"

GOBIN=$scratch go install google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
GOBIN=$scratch go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
options="paths=source_relative:$scratch/featdpb"
PATH=$scratch:$PATH protoc -I ../../api --go_out="$options" --go-grpc_out="$options" featd.proto
# Without protoc's version, the result is the same on every machine.
sed -i -E '/^\/\/[[:space:]-]+protoc +v/d' "$scratch"/featdpb/*.go

if [[ ${1-} != --check ]]; then
    mkdir -p featdpb
    cp "$scratch"/featdpb/*.go featdpb/
elif ! diff --recursive --brief "$scratch/featdpb" featdpb; then
    echo "clients/go/featdpb is stale: run clients/go/generate.sh" >&2
    exit 1
fi
