"""The font of the formulas. Without a maths font a browser cannot stretch a root or a bracket."""

import io
import re
from functools import cache
from importlib.metadata import distribution

# Under the SIL Open Font License. ziamath does not document this path, so its version is pinned.
STIX_TWO_MATH = "ziamath/fonts/STIXTwoMath-Regular.ttf"
STRETCHED = re.compile(r'<(?:msqrt|mroot|mtable|munder|mover)|stretchy="true"|minsize=|[∑∏∫]')
# What nearly every formula needs, or what the browser asks for though no formula spells it.
USUAL = frozenset(
    [
        *range(0x20, 0x7F),
        *range(0x391, 0x3D7),  # Greek
        *range(0x1D434, 0x1D468),  # italic Latin
        *range(0x1D6E2, 0x1D71C),  # italic Greek
        *map(ord, "ℎ𝚤𝚥√\xa0−×·±∼≈≤≥≠∝∣∑∏∫∞→…⋯′ˆ˜¯⊤⟺⇒⋅∈∂―⏟⏞"),
    ]
)


def needs_maths_font(html: str) -> bool:
    """Whether a formula has more than letters, scripts and fractions, which any font can show.

    >>> needs_maths_font("<math><mi>x</mi></math>"), needs_maths_font("<msqrt><mi>x</mi></msqrt>")
    (False, True)
    """
    return bool(STRETCHED.search(html))


def maths_font(html: str) -> bytes:
    """A WOFF file with just the characters that the formulas in this HTML need.

    >>> maths_font("<math><mi>x</mi></math>")[:4]
    b'wOFF'
    """
    formulas = "".join(re.findall(r"<math\b.*?</math>", html, re.S))
    return _with_only(USUAL | set(map(ord, formulas.replace("\n", ""))))


@cache
def _with_only(characters: frozenset[int]) -> bytes:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    font = TTFont(str(distribution("ziamath").locate_file(STIX_TWO_MATH)), recalcTimestamp=False)
    options = subset.Options(hinting=False, name_IDs=["*"])  # the names hold the licence
    options.layout_features = ["ssty", "dtls", "flac", "kern"]  # scripts, dotless letters, accents
    options.drop_tables += ["FFTM"]
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=characters)
    cutter.subset(font)
    font.flavor = "woff"
    font.save(file := io.BytesIO())
    return file.getvalue()
