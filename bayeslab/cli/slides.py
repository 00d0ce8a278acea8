"""The commands that turn a notebook into a lecture."""

import argparse
import sys
import warnings
from pathlib import Path


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    """Add `slides` and `present`."""
    summary = "run a notebook and write its slides as one offline HTML file"
    slides = subparsers.add_parser("slides", help=summary, description=summary)
    slides.add_argument("notebook", help="a lesson's number, 'all', or the path of a notebook")
    slides.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE.html",
        help="a file or a folder (default: the notebook's name; for 'all', the folder 'slides')",
    )
    slides.add_argument(
        "--detail",
        type=float,
        default=1,
        metavar="FACTOR",
        help="scales the number of slider positions kept: 0 for a quick draft (default: 1)",
    )
    slides.set_defaults(run=_slides)


def _slides(args: argparse.Namespace) -> None:
    from bayeslab.course.slides import notebooks
    from bayeslab.course.slides.export import destination, export
    from bayeslab.messages import BayeslabWarning

    if args.notebook == "all":
        folder = args.output or Path("slides")
        if folder.is_file() or folder.suffix.lower() in (".html", ".htm"):
            raise ValueError("'all' writes one file for each lesson, so give -o a folder.")
        decks = {lesson: folder / f"{lesson.stem}.html" for lesson in notebooks.lessons()}
    else:
        source = notebooks.find(args.notebook)
        decks = {source: destination(source, args.output)}
    for source, target in decks.items():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", BayeslabWarning)
            export(source, target, args.detail)
        for message in dict.fromkeys(str(each.message) for each in caught):
            print(f"Warning: {message}", file=sys.stderr)
        print(f"Wrote {target} ({target.stat().st_size / 1e6:.1f} MB)")
