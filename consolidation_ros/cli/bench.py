"""``bench NAME``: runs one of the benchmarks in :mod:`consolidation_ros.bench`."""

import argparse
import importlib

from consolidation_ros.cli._output import Result, progress, table

BENCHMARKS = {
    "tracking": "tracking error beside other controllers",
    "ablation": "what each part of the controller earns",
    "preview": "tracking error by how a trajectory is sent",
    "lifelong": "forgetting and growth over many skills",
    "recovery": "all skills after the arm has changed and one is learned again",
    "regression": "learning functions in two steps",
    "spirals": "the two-spirals problem",
    "experts": "Igari and Tani's two experiments",
    "gestures": "recognition and generation beside DTW and ProMP",
    "speed": "time taken, beside baselines",
    "soak": "the nodes in real time while they learn and record",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Each benchmark declares its own options, in ``cli/benchmarks/NAME.py``."""
    benchmarks = parser.add_subparsers(dest="benchmark", required=True, metavar="NAME")
    for name, summary in BENCHMARKS.items():
        child = benchmarks.add_parser(name, help=summary, description=summary)
        module = importlib.import_module(f"consolidation_ros.cli.benchmarks.{name}")
        module.add_arguments(child)
        child.set_defaults(measure=module.measure)


def run(args: argparse.Namespace) -> Result:
    """Measure, and list the rows."""
    rows = list(args.measure(args, progress))
    cells = [(row.case, row.method, row.metric, f"{row.value:.4g}") for row in rows]
    data = [{**row._asdict(), "value": float(row.value)} for row in rows]
    return Result(data, table(("case", "method", "metric", "value"), cells))
