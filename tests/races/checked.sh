#!/usr/bin/env bash
# Runs a command, and fails if ThreadSanitizer reports anything in any process under it, even in
# one that a test kills or expects to fail.
set -euo pipefail
shopt -s nullglob

# gRPC and RocksDB order their own memory in ways that the sanitizer cannot see. So what they and
# the libraries under them ask of the C library, such as memcpy, free and locks, is not followed.
# Code of featd's that they call back is. GLib must not be here, or g_free would go unchecked.
unfollowed_libraries() {
    printf '%s.so\n' librocksdb liblz4 libgrpc libgpr libupb libcares libssl libcrypto libstdc++
    # A suppression may match only one library.
    /sbin/ldconfig --print-cache | grep --only-matching 'libabsl_[a-z0-9_]*\.so' | sort --unique
}

folder=$(mktemp --directory)
trap 'rm -rf "$folder"' EXIT
# No `race:` line belongs here: it would hide any report with that name anywhere in a stack.
unfollowed_libraries | sed 's/^/called_from_lib:/' >"$folder/suppressions"
# A stopped export commits and exits at once, maybe before an HTTP connection's thread is joined.
echo thread:libmicrohttpd.so >>"$folder/suppressions"
export TSAN_OPTIONS="suppressions='$folder/suppressions' log_path='$folder/report'"
# GLib's own allocator would pass memory between threads unseen.
export G_SLICE=always-malloc

status=0
"$@" || status=$?
reports=("$folder"/report.*)
((${#reports[@]})) || exit "$status"
cat "${reports[@]}"
exit 1
