"""The ``consolidation-ros`` program: picks a command, runs it and prints its result."""

import argparse
import contextlib
import importlib
import json
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from consolidation_ros.errors import ConsolidationError

# Only the chosen command's module is imported, which keeps --help and the clients quick.
COMMANDS = {
    "demo": "teach the simulated arm three motions through the three nodes",
    "up": "start the nodes without ros2 launch",
    "setup": "check a real arm's wiring and write its rig file",
    "status": "show the running arm's state",
    "enable": "drive the arm, and clear a fault whose cause has gone",
    "disable": "park the arm and make its outputs safe",
    "stop": "end the present motion and hold",
    "calibrate": "measure the arm and tune its feedback",
    "learn": "practise motions and consolidate them",
    "play": "perform a motion once",
    "capture": "record a motion while you move the limp arm",
    "simulate": "calibrate, learn and play without ROS, at full speed",
    "motion": "say what a motion file holds, or convert it",
    "memory": "list, roll back or forget skills",
    "gesture": "learn, recognise and generate gestures",
    "fit": "fit a simulated plant to logs",
    "replay": "drive a plant with a log's commands",
    "report": "make one HTML page from a bag",
    "bench": "measure the product beside its baselines",
}


class _Parser(argparse.ArgumentParser):
    """Leaves the report of a usage error to :func:`main`; its sub-parsers do the same."""

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise _UsageError(message)


class _UsageError(Exception):
    """The arguments make no command."""


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="consolidation-ros", description="Learning control for a pneumatic joint."
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    chosen = next((word for word in argv if not word.startswith("-")), None)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = importlib.import_module(f"consolidation_ros.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            _accept_json(command)
    return parser.parse_args(argv)


def _accept_json(parser: argparse.ArgumentParser) -> None:
    """Let ``--json`` stand after a command, or after any of its sub-commands."""
    parser.add_argument(
        "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON document"
    )
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                _accept_json(child)


def _fail(message: str, as_json: bool) -> None:
    print(f"error: {message}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message}))


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status."""
    # Threads gain nothing on matrices this small, and stall each other on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    argv = sys.argv[1:] if argv is None else argv
    try:
        args = _parse(argv)
    except _UsageError as error:
        _fail(str(error), "--json" in argv)
        raise SystemExit(2) from None
    try:
        result = args.run(args)
    except (ConsolidationError, OSError) as error:
        _fail(str(error), args.json)
        return 1
    except KeyboardInterrupt:
        _fail("interrupted", args.json)
        return 130
    with contextlib.suppress(BrokenPipeError):  # a reader such as `head` may leave early
        print(json.dumps(result.data, indent=2) if args.json else result.text, flush=True)
    return int(result.status)
