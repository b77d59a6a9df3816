#!/usr/bin/env python3
"""A small learned estimator for Riffle. It needs only the standard library.

    riffle bench --estimates --data DIR --queries DIR --training train.jsonl
    riffle sql --data DIR --set "estimator=process:python3 learned.py train.jsonl"

It predicts the logarithm of a subplan's rows by nearest neighbours: among the training subplans
that have the same tables and joins, it takes those whose filters are most alike.
"""
import json
import math
import sys
from collections import defaultdict
from datetime import datetime

NEIGHBOURS = 3


def shape(subplan):
    """Returns the tables and joins, whatever their aliases and order."""
    names = {table["alias"]: table["name"] for table in subplan["tables"]}
    classes = []
    for join in subplan["joins"]:
        merged = {(names[join[side]["table"]], join[side]["column"]) for side in ("left", "right")}
        touched = [members for members in classes if members & merged]
        classes = [members for members in classes if members not in touched] + [merged.union(*touched)]
    return tuple(sorted(names.values())), frozenset(map(frozenset, classes))


def features(subplan):
    """Maps each filter's table, column and operator to its constants."""
    names = {table["alias"]: table["name"] for table in subplan["tables"]}
    return {(names[f["table"]], f["column"], f["op"]): constant(f) for f in subplan["filters"]}


def constant(condition):
    values = condition.get("values", [])
    try:
        (value,) = values
        if condition["type"] in ("date", "timestamp"):
            return float(datetime.fromisoformat(value).toordinal())
        return float(value)
    except ValueError:
        return tuple(values)


def distance(a, b):
    total = 0.0
    for key in a.keys() | b.keys():
        x, y = a.get(key), b.get(key)
        if isinstance(x, float) and isinstance(y, float) and math.isfinite(x - y):
            total += abs(x - y) / (abs(x) + abs(y) + 1)
        elif x != y:
            total += 1
    return total


def train(path):
    examples = defaultdict(list)
    with open(path, encoding="utf-8") as lines:
        for subplan in map(json.loads, lines):
            if subplan["simple"]:
                examples[shape(subplan)].append((features(subplan), math.log1p(subplan["true_rows"])))
    return examples


def estimate(examples, subplan):
    """Returns the rows, or None to leave the subplan to Riffle's default estimator."""
    if not subplan["simple"] or shape(subplan) not in examples:
        return None
    own = features(subplan)
    nearest = sorted((distance(own, known), rows) for known, rows in examples[shape(subplan)])[:NEIGHBOURS]
    weights = [1 / (apart + 1e-9) for apart, _ in nearest]
    return math.expm1(sum(weight * rows for weight, (_, rows) in zip(weights, nearest)) / sum(weights))


def main():
    if len(sys.argv) != 2:
        sys.exit("usage: learned.py TRAINING.jsonl")
    examples = train(sys.argv[1])
    for line in sys.stdin:
        rows = [estimate(examples, subplan) for subplan in json.loads(line)["subplans"]]
        print(json.dumps({"rows": rows}), flush=True)


if __name__ == "__main__":
    main()
