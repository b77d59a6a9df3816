#!/bin/sh
# Times the queries with the packs' rules on and off. Arguments go to riffle bench.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/rulepack" ..
mkdir "$work/data"
{
	cat tables.sql
	for table in events alarms trips cafes; do echo "COPY $table TO '$work/data/$table.parquet';"; done
} | "$work/rulepack" sql -f -
"$work/rulepack" bench --data "$work/data" --queries queries --set disabled_rules=rangejoin \
	--compare disabled_rules=rangejoin,bandjoin,yannakakis --cutoff 0 "$@"
