"""A chooser of plans in the style of Bao (Marcus et al., SIGMOD 2021). It needs only the standard library.

    riffle tpcds --seed 1 --set "cost_model=process:python3 bao.py runs.jsonl"
    riffle tpcds --seed 6 --set "cost_model=process:python3 bao.py runs.jsonl --frozen"

It predicts the logarithm of a plan's time from features of its operators, and learns from each run.
Until it is frozen it explores by Thompson sampling: one of several models, each trained on a random
part of the runs, makes the choice. Bao's model is a tree convolution; this one is linear.
"""
import json
import math
import os
import random
import sys
from collections import Counter

MODELS, RATE, PASSES, DOUBT, MARGIN = 5, 0.5, 8, 0.5, 0.3


def tables(node):
    below = [table for child in node["children"] for table in tables(child)]
    return sorted(below + [node["table"]] if "table" in node else below)


def features(node):
    """Counts each operator with the tables below each of its inputs."""
    inputs = [",".join(tables(child)) for child in node["children"]]
    own = [node["op"], node.get("table", ""), node.get("details", {}).get("build", "")]
    return sum(map(features, node["children"]), Counter(["|".join(own + inputs)]))


class Model:
    """Predicts how far a plan's log time lies from its log cost."""

    def __init__(self):
        self.weights = Counter()

    def predict(self, plan):
        return plan["log_cost"] + sum(self.weights[name] * n for name, n in plan["features"].items())

    def learn(self, run):
        step = RATE * (run["log_time"] - self.predict(run)) / sum(n * n for n in run["features"].values())
        for name, n in run["features"].items():
            self.weights[name] += step * n


def main(path, frozen):
    rng = random.Random(0)
    runs = []
    if os.path.exists(path):
        with open(path) as file:
            runs = [json.loads(line) for line in file]
    models = [Model() for _ in range(MODELS)]
    seen = Counter()

    def learn(run):
        seen.update(run["features"].keys())
        for model in models:
            if rng.random() < 0.7:
                model.learn(run)

    def score(plan, model):
        novelty = DOUBT * math.sqrt(sum(1 / (1 + seen[name]) ** 2 for name in plan["features"]) / len(plan["features"]))
        if frozen:
            return sum(m.predict(plan) for m in models) / MODELS + novelty
        return model.predict(plan) + rng.gauss(0, novelty + 0.05)

    for run in [run for _ in range(PASSES) for run in rng.sample(runs, len(runs))]:
        learn(run)
    offered = {}
    for line in sys.stdin:
        request, reply = json.loads(line), {}
        if request["type"] == "choose":
            plans = [{"features": features(c["plan"]), "log_cost": math.log1p(c["plan"]["cost"])} for c in request["candidates"]]
            model = rng.choice(models)
            scores = [score(plan, model) for plan in plans]
            if frozen:
                scores[0] -= MARGIN  # times are noisy, so a small predicted gain is not worth leaving the cheapest plan
            reply["choice"] = scores.index(min(scores))
            offered[request["candidates"][reply["choice"]]["pin"]] = plans[reply["choice"]]
        elif not frozen:
            run = dict(offered[request["pin"]], log_time=math.log1p(request["exec_ms"] * 1e6))
            learn(run)
            with open(path, "a") as file:
                print(json.dumps(run), file=file)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], "--frozen" in sys.argv[2:])
