#!/usr/bin/env bash
# Installs the package outside the checkout, from its tarball and from git, and does the main job with each.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
unset CLICKHOUSE_URL SPANLEDGER_DATA SPANLEDGER_CONFIG SPANLEDGER_URL

expect() {
  local output
  output=$("${@:2}")
  grep -qF -- "$1" <<<"$output" || { printf '%s\ndid not print %s:\n%s\n' "${*:2}" "$1" "$output" >&2; exit 1; }
}

get() {
  node -e 'fetch(process.argv[1]).then(async (answer) => console.log(answer.status, await answer.text()))' "$1"
}

main_job() {
  local spanledger=$1 url= script
  "$spanledger" import "$checkout/test/fixtures/cases/captured/aisdk7-mixed-subagent/01.pb"
  expect '"cost_usd": "0.030068"' "$spanledger" report --period all --format json
  "$spanledger" serve --port 0 2>serve.log &
  server=$!
  until url=$(grep -om1 'http://127.0.0.1:[0-9]*' serve.log); do kill -0 "$server"; sleep 0.2; done
  expect 'refund > triage > policy' "$spanledger" export --period all --format csv
  script=$(get "$url/" | grep -o '/assets/[^"]*\.js' | sed -n 1p)
  expect '200 ' get "$url$script"
  kill "$server"
  wait "$server"
  server=
}

cd "$work"
npm pack "$checkout" --silent >/dev/null
npm install --global --prefix "$work/global" --silent ./spanledger-*.tgz
mkdir from-tarball && cd from-tarball
main_job "$work/global/bin/spanledger"

mkdir ../from-git && cd ../from-git
echo '{}' >package.json
npm install --silent "git+file://$checkout"
main_job node_modules/.bin/spanledger
echo 'The installed package works, from its tarball and from git.'
