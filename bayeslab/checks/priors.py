"""What the report says about a posterior's priors."""

from bayeslab.checks.conflict import Conflict, conflicts
from bayeslab.checks.finding import Finding, Findings, Lesson
from bayeslab.specification.fitted import Sampled

MOST_NAMED = 3


def check(posterior: Sampled) -> Findings:
    """Its value is the number of priors that are in question."""
    found = conflicts(posterior)
    if not found:
        return {"prior conflict": Finding(True, 0, "The data lie where the priors allow.")}
    given = [each for each in found if not each.is_default]
    defaults = [each for each in found if each.is_default]
    sentences = []
    if given:
        what = _in_words(given)
        sentences += [f"{what[0].upper()}{what[1:]}."]
        sentences += [f"Check its units, or widen it {Lesson.UNITS_OF_PRIORS}."]
    if defaults:
        swayed = any(each.pulled for each in defaults)
        fault = "has swayed this answer" if swayed else "did not expect so large an effect"
        sentences += [f"A default prior {fault}: {_in_words(defaults)}."]
        sentences += [
            f"Say with priors= what sizes are plausible, and see sensitivity() {Lesson.PRIORS}."
        ]
    return {"prior conflict": Finding(False, len(found), " ".join(sentences))}


def _in_words(found: list[Conflict]) -> str:
    return "; ".join(each.message for each in found[:MOST_NAMED])
