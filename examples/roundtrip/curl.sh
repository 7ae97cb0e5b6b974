#!/bin/sh
# One claim, from start to end, against "matchmaker --http 127.0.0.1:7619".
set -eu
server=${1:-127.0.0.1:7619}
call() { curl --silent --show-error --fail-with-body "http://$server/v1/$1" --data "$2"; echo; }

# Each side says what it is and what it accepts.
call advertise '{"kind": "KIND_RESOURCE", "ttl": "60s", "ads": [
  {"text": "[Name = \"runner-1\"; Cpus = 8; Requirements = other.Minutes <= 30]"}]}'
call advertise '{"kind": "KIND_REQUEST", "ttl": "60s", "ads": [{"attributes": {
  "Name": {"string": "build-42"}, "Minutes": {"int": "5"}, "Requirements": {"expr": "other.Cpus >= 4"}}}]}'

# A real worker would keep /v1/watch open, and not poll.
for _ in 1 2 3 4 5; do
  claims=$(call claims '{"filter": {"requests": ["build-42"]}}')
  id=$(printf %s "$claims" | sed -n 's/.*"id": *"\([0-9]*\)".*/\1/p')
  [ -n "$id" ] && break
  sleep 1
done
printf '%s\n' "$claims"

# While it works, it renews its lease. Then it releases the claim, which removes the request.
call renew '{"ids": [{"kind": "KIND_RESOURCE", "name": "runner-1"}]}'
call claims/release "{\"id\": \"${id:?no claim was granted}\"}"
call withdraw '{"ids": [{"kind": "KIND_RESOURCE", "name": "runner-1"}]}'
