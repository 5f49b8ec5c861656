"""``bench recovery``."""

import argparse
from collections.abc import Iterable

from consolidation_ros.bench.rows import Row
from consolidation_ros.cli._numbers import count
from consolidation_ros.progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Which seeds."""
    add = parser.add_argument
    add("--seed", type=count, default=1, metavar="N", help="the first seed (default: 1)")
    add("--seeds", type=count, default=5, metavar="N", help="runs of each change (default: 5)")


def measure(args: argparse.Namespace, progress: Progress) -> Iterable[Row]:
    """Run the benchmark."""
    from consolidation_ros.bench.recovery import measure

    return measure(range(args.seed, args.seed + args.seeds), progress)
