"""Build the whole site aside, and only then put it in the place of the last one."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from bayeslab.bundled import bundled
from bayeslab.course.files import write
from bayeslab.course.site.contents import LESSONS, WELCOME, Contents, relative, without_suffix
from bayeslab.course.site.generator import generate
from bayeslab.course.site.lesson import deck_name, publish_lesson
from bayeslab.course.site.pages import Page, templates
from bayeslab.course.slides import markup, notebooks
from bayeslab.course.slides.export import check_detail
from bayeslab.course.workspace import lessons
from bayeslab.messages import listing, warn

RECORD = ".bayeslab-site.json"  # the files that the last build wrote, and the next may replace
TITLE = "Bayesian regression and GLMs"


def build(target: Path, folder: Path | None = None, detail: float = 1) -> None:
    """Write the site of the lessons in `folder`, or of the bundled ones, to `target`.

    `detail` multiplies the size and time that are allowed for the explorers' pictures.
    """
    check_detail(detail)
    folder = (folder or bundled("lessons")).absolute()
    _check_lessons(folder)
    earlier = _earlier_files(target)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        contents = Contents(folder, Path(scratch) / "site")
        course = [publish_lesson(name, contents, detail) for name in contents.lessons]
        print("Adding the manual, the reference and the search index…", file=sys.stderr)
        manual = [_manual_page(name, contents) for name in contents.manual]
        parts = {"Lessons": course, "Manual": manual}
        generate(_home_page(course, contents), parts, Path(scratch) / "sources", contents.site)
        _replace(target, earlier, contents.site)


def _check_lessons(folder: Path) -> None:
    found = lessons(folder)
    if not found:
        raise ValueError(
            f"There are no lessons in {folder}. Give a folder of notebooks whose names start "
            "with two digits and an underscore, such as 01_priors.ipynb."
        )
    for path in found:
        notebooks.read(path)  # a damaged one is named now, and not minutes later
    if others := sorted(path.name for path in set(folder.glob("*.ipynb")) - set(found)):
        warn(f"Left out, since they are not named like 01_priors.ipynb: {listing(others)}.")


def _manual_page(name: str, contents: Contents) -> Page:
    path, page = contents.manual[name], Page(name, contents.site)
    text = markup.Markup(path.parent, link=partial(contents.link, name))
    page.add_prose(text.markdown(path.read_text(encoding="utf-8")))
    return page


def _home_page(course: list[Page], contents: Contents) -> Page:
    home = Page("index", contents.site)
    home.sections[0].heading = TITLE
    welcome = contents.folder / WELCOME
    if welcome.is_file():
        source = welcome.read_text(encoding="utf-8-sig")
    else:
        source = templates.get_template("welcome.md").render()
    link = partial(contents.link, home.name, written_in=f"{LESSONS}/{WELCOME}")
    home.add_prose(markup.Markup(contents.folder, link=link).markdown(source))
    rows = [
        {
            "title": page.title,
            "page": relative(f"{without_suffix(page.name)}.html", home.name),
            "slides": relative(deck_name(page.name), home.name),
            "notebook": relative(page.name, home.name),
        }
        for page in course
    ]
    home.add(templates.get_template("lessons.html.j2").render(lessons=rows))
    return home


def _earlier_files(target: Path) -> set[str]:
    """What the last build wrote to `target`. A folder that holds other work is refused."""
    if (target / RECORD).is_file():
        return set(json.loads((target / RECORD).read_bytes()))
    if target.is_file() or any(not path.name.startswith(".") for path in target.glob("*")):
        raise ValueError(
            f"{target} holds something other than a bayeslab site. Give a new or empty folder."
        )
    target.mkdir(parents=True, exist_ok=True)  # fails, if it must, before the long wait
    return set()


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _replace(target: Path, earlier: set[str], built: Path) -> None:
    """Files that someone else put in `target`, such as a CNAME, stay."""
    names = _files(built)
    write(target / RECORD, json.dumps(sorted(earlier | names)))  # in case we are interrupted
    for name in names:
        write(target / name, (built / name).read_bytes())
    for name in (earlier - names) & _files(target):
        (target / name).unlink()
    write(target / RECORD, json.dumps(sorted(names)))
