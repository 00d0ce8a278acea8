"""The commands that give a student the lessons."""

import argparse
import os
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

FOLDER = "my-lessons"
COLAB_FOLDER = "colab-lessons"


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    """Add `lab` and `init`."""
    summary = "copy the lessons to a folder of your own and open them in JupyterLab"
    lab = subparsers.add_parser(
        "lab",
        help=summary,
        description=summary,
        usage="bayeslab lab [DIR] [JUPYTER OPTIONS]",
        epilog=f"DIR is {FOLDER} unless you name one. Other options, such as --port 9000 or "
        "--no-browser, are passed to JupyterLab.",
        allow_abbrev=False,
    )
    lab.set_defaults(run=_lab, extra=[])  # only Jupyter knows which of its options take a value

    summary = "copy the lessons to a folder of your own; your changes are never overwritten"
    init = subparsers.add_parser("init", help=summary, description=summary)
    init.add_argument(
        "folder", nargs="?", metavar="DIR", help=f"default: {FOLDER}, or {COLAB_FOLDER} for Colab"
    )
    init.add_argument(
        "--colab",
        metavar="SOURCE",
        help="write notebooks for Google Colab, which install bayeslab from this web address",
    )
    init.set_defaults(run=_init)


def _folder(given: str | None) -> Path:
    """The folder that is meant. From inside the lessons, that is the one we are in."""
    from bayeslab.course.workspace import enclosing

    folder, here = Path(given or FOLDER).expanduser(), enclosing(Path.cwd())
    if here and not folder.exists() and (not given or folder == Path(here.name)):
        return here
    return folder


def _init(args: argparse.Namespace) -> None:
    if args.colab is None:
        _copy(_folder(args.folder))
    else:
        from bayeslab.course.colab import install_cell, stand_alone

        adapt = partial(stand_alone, install=install_cell(args.colab))
        _copy(Path(args.folder or COLAB_FOLDER).expanduser(), adapt)


def _copy(folder: Path, adapt: Callable[[bytes], bytes] | None = None) -> None:
    from bayeslab.course.workspace import update

    changes = update(folder, adapt)
    for verb, names in (("Added", changes.added), ("Updated", changes.updated)):
        if names:
            print(f"{verb} in {folder}:", *names, sep="\n  ")
    if changes.kept:
        print("These have a newer version, but yours were kept:", *changes.kept, sep="\n  ")
        print("To get a new one as well, rename yours and run this command again.")
    elif not changes.added and not changes.updated:
        print(f"The lessons in {folder} are up to date.")


def _lab(args: argparse.Namespace) -> None:
    from bayeslab.course.lab import serve, split

    folders, options = split(args.extra)
    if len(folders) > 1:
        raise ValueError(f'Give one folder, in quotes if it has spaces: "{" ".join(folders)}"')
    folder = _folder(folders[0] if folders else None)
    _copy(folder)
    serve(folder, options)
    print(f"To carry on another day, from any folder:\n  {_command_to_open(folder)}")


def _command_to_open(folder: Path) -> str:
    """In full, since `bayeslab` alone is found only while its environment is active."""
    from subprocess import list2cmdline

    words = [sys.executable, "-m", "bayeslab", "lab", str(folder.resolve())]
    return list2cmdline(words) if os.name == "nt" else shlex.join(words)
