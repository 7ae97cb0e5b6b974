#!/bin/sh
# Applies the three-tier topology, kills the machine under elk, and shows loki taking
# its place. Run "make build" first. It uses a server and a store of its own.
set -eu
cd "$(dirname "$0")"
bin=${BIN:-../../bin} shop=../tosca/three-tier
export SYMMATCH_SERVER="${LISTEN:-127.0.0.1:7628}"
work=$(mktemp -d) server='' machine=''
trap 'kill $server $machine 2>/dev/null || true; wait; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

"$bin/matchmaker" --listen "$SYMMATCH_SERVER" --data "$work/data" 2>"$work/log" &
server=$!
"$bin/negotiator" status --retry-for 10s >/dev/null && kill -0 "$server" || { cat "$work/log" >&2; exit 1; }

echo "== The machines, the two monitoring stacks, and eu-large on a lease of 5 s"
"$bin/negotiator" advertise --inventory $shop/inventory.yaml --inventory $shop/inventory-elk.yaml --inventory $shop/inventory-loki.yaml
mkfifo "$work/advertised"
"$bin/negotiator" advertise --inventory eu-large.yaml --root .. --ttl 5s --keep >"$work/advertised" &
machine=$!
head -n 1 "$work/advertised"

printf '\n== The intent\n'
"$bin/negotiator" intent apply shop $shop/template.yaml

printf '\n== %s: kill -9 of the process that renews eu-large\n' "$(date +%T)"
kill -9 "$machine"
machine=''
"$bin/negotiator" watch --intent shop --limit 2

printf '\n== The intent now\n'
"$bin/negotiator" intent status shop
