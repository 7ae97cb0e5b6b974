#!/bin/sh
# One claim, from start to end, against "matchmaker". Reflection gives grpcurl the API.
set -eu
server=${1:-127.0.0.1:7618}
call() { grpcurl -plaintext -d "$2" "$server" "symmatch.v1.MatchmakerService/$1"; }

# Each side says what it is and what it accepts.
call Advertise '{"kind": "KIND_RESOURCE", "ttl": "60s", "ads": [
  {"text": "[Name = \"runner-1\"; Cpus = 8; Requirements = other.Minutes <= 30]"}]}'
call Advertise '{"kind": "KIND_REQUEST", "ttl": "60s", "ads": [{"attributes": {
  "Name": {"string": "build-42"}, "Minutes": {"int": "5"}, "Requirements": {"expr": "other.Cpus >= 4"}}}]}'

# A real worker would keep Watch open, and not poll.
for _ in 1 2 3 4 5; do
  claims=$(call ListClaims '{"filter": {"requests": ["build-42"]}}')
  id=$(printf %s "$claims" | sed -n 's/.*"id": *"\([0-9]*\)".*/\1/p')
  [ -n "$id" ] && break
  sleep 1
done
printf '%s\n' "$claims"

# While it works, it renews its lease. Then it releases the claim, which removes the request.
call Renew '{"ids": [{"kind": "KIND_RESOURCE", "name": "runner-1"}]}'
call ReleaseClaim "{\"id\": \"${id:?no claim was granted}\"}"
call Withdraw '{"ids": [{"kind": "KIND_RESOURCE", "name": "runner-1"}]}'
