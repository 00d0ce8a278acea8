"""The commands `init` and `lab`."""

import argparse


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    """Add `init` and `lab`."""
