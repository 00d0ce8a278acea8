"""What the text round an explorer asks for: which controls to move, to which values, and so on.

The recording holds all of it, so that what a lecturer's notes describe can be done in the deck.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from bayeslab.course.slides.maths import as_text

MOVING = (
    r"set|move|drag|slide|raise|lower|change|increase|decrease|reduce|put|push|turn|switch|"
    r"try|make|go|shrink|widen|narrow|double|halve|bend|tune|adjust|choose"
)
ASKS = re.compile(rf"\b(?:{MOVING})\b", re.I)
MARKED = r"(?P<mark>\*\*|\*|`)(?P<name>[^*`=]+)(?P=mark)"
MOVE = (
    r"(?<!\bthe )(?<!\ba )(?<!\bdata )"  # after which the word is no verb
    r"\b(?:set|move|drag|slide|raise|lower|increase|decrease) (?:only )?(?:the )?"
)
MOVED = re.compile(MOVE + MARKED, re.I)
MOVED_TO = re.compile(MOVE + r"(?!it |them |up |down |back )([^.,:;?!\n]{1,40}?) to -?\d", re.I)
FACTORS = {"halve": 0.5, "double": 2}
PRESSED = re.compile(r"\b(?i:press|click) (?:\*+(?P<marked>[^*]+)\*+|(?P<plain>Reset|[Pp]lay))")
NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?(?![\d%]|\.\d)"
# "to 3", "= 2, 0 and -1", "to about 0.75", but not "to 3 decimal places" or "to 50%".
VALUES = re.compile(
    rf"(?:\b(?:to|from|at|of)|=) ?(?:about )?"
    rf"({NUMBER}(?:(?:,|,? and|,? or|,? then) {NUMBER})*)(?! (?!(?:and|or|then|to|with)\b)[a-z])"
)
LEAD = re.compile(r"[*` ]*(?:(?:slider|alone|back|down|up) )*")  # between a control and its values
TRIED = re.compile(rf"^(?:(?:then|now|next),? )?try ({NUMBER})", re.I)  # "Then try 0.5."
PASSAGE_END = re.compile(r"\n\s*\n|\n\s*(?:\d+\.|[-*]) ")


@dataclass
class Script:
    """Each of `demonstrations` holds the controls used together, and the values asked of each."""

    demonstrations: list[dict[str, list[float]]] = field(default_factory=list)
    buttons: list[str] = field(default_factory=list)
    factors: list[tuple[str, float]] = field(default_factory=list)  # to halve or double a control
    goals: dict[str, float] = field(default_factory=dict)  # a readout, and what to get it below
    unknown: list[str] = field(default_factory=list)  # spoken of as a control, though none is


def read(text: str, labels: Mapping[str, str], readouts: Collection[str] = ()) -> Script:
    """The script in Markdown text. `labels` gives each control's label, by its name.

    >>> read("Set **sd σ** to 2, then to 0.5.", {"sd": "sd σ", "mean": "mean μ"}).demonstrations
    [{'sd': [2.0, 0.5]}]
    """
    script, spellings = Script(), _spellings(labels)
    text = _plain(text)
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
    # "a" is a name only as a formula or in code, and "x" is none in "x:f".
    named = re.compile(rf"(?<![\w'’])(?!a [a-z])({longest_first})(?![\w\[]|:\w)", re.I)
    for passage in PASSAGE_END.split(text):
        for part in re.split(r"\bReset\b", passage):
            if asked := _demonstration(part, named, spellings):
                script.demonstrations.append(asked)
    script.buttons = [each["marked"] or each["plain"] for each in PRESSED.finditer(text)]
    for verb, name in re.findall(rf"\b(halve|double) (?:the )?\W*{named.pattern}", text, re.I):
        script.factors.append((spellings[name.casefold()], FACTORS[verb.casefold()]))
    unknown = [
        each["name"] for each in MOVED.finditer(text) if each["name"].casefold() not in spellings
    ]
    unknown += [each.strip("*`") for each in MOVED_TO.findall(text) if not named.search(each)]
    script.unknown = list(dict.fromkeys(unknown))
    for readout in readouts:
        goal = rf"\b(?:get|getting|bring|bringing) \W*{re.escape(readout)}\W* below ({NUMBER})"
        if found := re.search(goal, text, re.I):
            script.goals[readout] = numbers(found[1])[0]
    return script


def _plain(text: str) -> str:
    """With formulas as they are read, so that $\\beta_1$ is spelt as a label's β₁ is."""
    text = re.sub(r"\$([^$]+)\$", lambda formula: as_text(formula[1]), text)
    return text.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉−", "0123456789-"))


def _spellings(labels: Mapping[str, str]) -> dict[str, str]:
    """The control that each spelling means: "mean μ" may also be called "mean" or "μ"."""
    whole = {_plain(label).casefold(): name for name, label in labels.items()}
    short: dict[str, set[str]] = {}
    for label, name in whole.items():
        bare = re.sub(r" \(.*\)$", "", label)
        parts = re.fullmatch(r"(.+) ([a-zα-ω]\d?)|([a-zα-ω]\d?)[:,]? (.+)", bare)
        head = bare.partition(" of ")[0]
        others = [head if " " in head else "", *(parts.groups() if parts else ())]
        for each in filter(None, [bare, name.casefold(), *others]):
            short.setdefault(each, set()).add(name)
    return {each: names.pop() for each, names in short.items() if len(names) == 1} | whole


def _demonstration(
    passage: str, named: re.Pattern[str], spellings: Mapping[str, str]
) -> dict[str, list[float]]:
    """The controls named in sentences that ask for a move. A value is of the last one named."""
    asked: dict[str, list[float]] = {}
    name = None
    for sentence in re.split(r"(?<=[.?!])\**\s+", passage.strip()):
        if name and (tried := TRIED.match(sentence)):
            asked[name] += numbers(tried[1])
        if not ASKS.search(sentence):
            continue
        _, *pieces = named.split(sentence)
        for spelling, after in zip(pieces[::2], pieces[1::2], strict=True):
            name = spellings[spelling.casefold()]
            values = asked.setdefault(name, [])
            if VALUES.match(LEAD.sub("", after, count=1)):  # or it is only mentioned
                values += [value for each in VALUES.findall(after) for value in numbers(each)]
    return asked


def numbers(text: str) -> list[float]:
    return [float(each.replace(",", "")) for each in re.findall(NUMBER, text)]
