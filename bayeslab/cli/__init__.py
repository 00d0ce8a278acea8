"""The `bayeslab` command: parse the arguments, call one function.

Each module of commands has `add_commands(subparsers)`. A command sets the default `run`, a
function of the parsed arguments that imports its work when called and may return an exit status.
A command that also sets `extra=[]` receives unknown options there; the others refuse them.
"""

import argparse
import sys
from collections.abc import Sequence

from bayeslab import __version__
from bayeslab.cli import assignments, lessons, site, slides

INTERRUPTED = 130  # the exit status that shells expect after Ctrl+C


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bayeslab",
        description="Learn and teach Bayesian regression and generalised linear models.",
        epilog="New here? Type: bayeslab lab",
    )
    parser.add_argument("--version", action="version", version=f"bayeslab {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (lessons, slides, site, assignments):
        module.add_commands(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = _parser()
    args, unknown = parser.parse_known_args(argv)
    if "extra" in args:
        args.extra = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    if "run" not in args:
        parser.print_help()
        return 0
    try:
        return args.run(args) or 0
    except (ValueError, OSError) as error:
        print(f"bayeslab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("bayeslab: stopped, with no file half written. Run it again.", file=sys.stderr)
        return INTERRUPTED
