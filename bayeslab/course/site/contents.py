"""Which pages the site has, and where the links between them lead."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bayeslab.bundled import bundled
from bayeslab.course.files import write
from bayeslab.course.workspace import lessons
from bayeslab.messages import warn

LESSONS = "lessons"
WELCOME = "index.md"  # in a teacher's folder: the text of the home page
OWN_FILES = ("docs/", "data/", "LICENSE")  # what the manual may link to, besides its pages


def anchor(heading: str) -> str:
    """A heading's name in a link, as GitHub spells it.

    >>> anchor("What's a `prior`?")
    'whats-a-prior'
    """
    return re.sub(r"[^\w -]", "", heading.strip()).lower().replace(" ", "-")


def without_suffix(name: str) -> str:
    """A page's name as Sphinx knows it."""
    return posixpath.splitext(name)[0]


@dataclass(frozen=True)
class Contents:
    """The lessons in `folder`, and the manual, on their way to the folder `site`.

    Everything is named by its path in a clone of the project, such as "docs/api.md".
    """

    folder: Path
    site: Path

    @cached_property
    def lessons(self) -> dict[str, Path]:
        return {f"{LESSONS}/{path.name}": path for path in lessons(self.folder)}

    @cached_property
    def manual(self) -> dict[str, Path]:
        """The README, the pages that it links to in its order, and then any others."""
        top = bundled("lessons").parent
        paths = [*sorted(top.glob("docs/**/*.md")), top / "data/README.md", top / "CHANGELOG.md"]
        pages = {path.relative_to(top).as_posix(): path for path in paths}
        readme = (top / "README.md").read_text(encoding="utf-8")
        linked = [name for name in pages if f"]({name})" in readme]
        linked.sort(key=lambda name: readme.rindex(f"]({name})"))  # its table comes last
        return {"README.md": top / "README.md"} | {name: pages[name] for name in linked} | pages

    def link(self, page: str, address: str, written_in: str = "") -> str | None:
        """Where a relative link on a page leads, or None. A file that it names is published."""
        url, written_in = urlsplit(address), written_in or page
        fragment = f"#{anchor(unquote(url.fragment))}" if url.fragment else ""
        if url.scheme or url.netloc:
            return None
        if not url.path:
            return fragment
        name = posixpath.normpath(posixpath.join(posixpath.dirname(written_in), unquote(url.path)))
        if name in self.lessons or name in self.manual:
            return relative(f"{without_suffix(name)}.html", page) + fragment
        is_manual = written_in in self.manual  # which also links to code, and to solutions
        if (name.startswith(OWN_FILES) or not is_manual) and self.publish(name):
            return relative(name, page)
        if not is_manual:
            warn(
                f"{written_in} links to {address}, which is no file in its folder. It is unlinked."
            )
        return None

    def publish(self, name: str) -> bool:
        """Copy a file to the site, if there is such a file among the course's own."""
        if name.startswith(f"{LESSONS}/"):
            source = self.folder / name.removeprefix(f"{LESSONS}/")
        elif name.startswith(OWN_FILES):
            source = bundled("lessons").parent / name
        else:
            return False
        if source.is_file():
            write(self.site / name, source.read_bytes())
        return source.is_file()

    def data_files(self, code: str) -> list[str]:
        """Publish those in the folder "files" that a lesson's code names, and give their names."""
        paths = sorted(path for path in self.folder.glob("files/**/*") if path.is_file())
        named = (p for p in paths if re.search(rf"""["'/]{re.escape(p.name)}["']""", code))
        names = [f"{LESSONS}/{path.relative_to(self.folder).as_posix()}" for path in named]
        return [name for name in names if self.publish(name)]


def relative(name: str, page: str) -> str:
    """The address of a file from a page, so that the site works wherever it is put.

    >>> relative("slides/01 a.html", "lessons/01 a.ipynb")
    '../slides/01%20a.html'
    """
    return quote(posixpath.relpath(f"/{name}", posixpath.dirname(f"/{page}")))
