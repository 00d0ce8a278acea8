"""The commands that give a student the lessons."""

import argparse
from pathlib import Path

FOLDER = "my-lessons"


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
        "folder", type=Path, nargs="?", default=FOLDER, metavar="DIR", help=f"default: {FOLDER}"
    )
    init.set_defaults(run=lambda args: _init(args.folder.expanduser()))


def _init(folder: Path) -> None:
    from bayeslab.course.workspace import update

    changes = update(folder)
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
    folder = Path(folders[0] if folders else FOLDER).expanduser()
    _init(folder)
    serve(folder, options)
