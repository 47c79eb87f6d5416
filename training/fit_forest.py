"""Fits one LightGBM model for train.mjs: a request as JSON on stdin, the trees as JSON on stdout."""

import json
import sys

import lightgbm
import numpy as np

# Columns of the matrix that come before the signals.
LABEL, WEIGHT, START, FIRST_SIGNAL = range(4)


def softmax_objective(labels, weights, sizes):
    """Cross-entropy between each case's labels and the softmax of its scores."""
    starts = np.cumsum(sizes) - sizes

    def per_case(reduce, values):
        return np.repeat(reduce.reduceat(values, starts), sizes)

    target = labels / np.maximum(per_case(np.add, labels), 1)
    weights = weights * per_case(np.add, target)

    def objective(scores, _):
        odds = np.exp(scores - per_case(np.maximum, scores))
        shares = odds / per_case(np.add, odds)
        return weights * (shares - target), weights * shares * (1 - shares)

    return objective


def compact(node):
    if "leaf_value" in node:
        return round(node["leaf_value"], 4)
    threshold = float(f"{node['threshold']:.5g}") if abs(node["threshold"]) > 1e-30 else 0
    return [node["split_feature"], threshold, compact(node["left_child"]), compact(node["right_child"])]


def main():
    request = json.load(sys.stdin)
    matrix = np.fromfile(request["matrix"], dtype=np.float32).reshape(-1, FIRST_SIGNAL + len(request["signals"]))
    settings = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "seed": 1, "verbose": -1}
    settings |= {"use_missing": False, "boost_from_average": False, "max_bin": 63} | request["settings"]
    if settings["objective"] == "softmax":
        settings["objective"] = softmax_objective(matrix[:, LABEL], matrix[:, WEIGHT], np.array(request["sizes"]))
    data = lightgbm.Dataset(
        matrix[:, FIRST_SIGNAL:], matrix[:, LABEL], weight=matrix[:, WEIGHT], init_score=matrix[:, START], params=settings
    )
    model = lightgbm.train(settings, data)
    json.dump([compact(tree["tree_structure"]) for tree in model.dump_model()["tree_info"]], sys.stdout)


main()
