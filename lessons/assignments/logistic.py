"""Logistic regression and choosing a model.

A health authority suspects that the local mosquitoes have grown resistant to its insecticide. It
has tested them beside a laboratory strain that has never met the spray. Are they resistant, and
what dose would now be needed?

This assignment follows lessons 04 and 05. Fit every model by maximum likelihood.
"""

import numpy as np
import pandas as pd

import bayeslab as bl
from bayeslab.course.exercises import exercise


@exercise.drawn
def cups(rng):
    """Each row of `cups` is one cup of mosquitoes: their `strain` (`lab` or `wild`), the `dose` in
    mg/m², how many were `exposed`, and how many of those were `dead` a day later. Plot the share
    that died against the dose before you begin."""
    dose = np.tile(np.arange(2, 26, 2), 4)
    wild = np.repeat([0, 1], 24)
    slope = rng.uniform(0.22, 0.36) * np.where(wild, rng.choice([1, 0.65]), 1)
    midpoint = rng.uniform(7, 11) + wild * rng.uniform(3, 7)
    exposed = rng.integers(15, 26, 48)
    dead = rng.binomial(exposed, 1 / (1 + np.exp(-slope * (dose - midpoint))))
    strain = np.where(wild, "wild", "lab")
    return pd.DataFrame({"strain": strain, "dose": dose, "exposed": exposed, "dead": dead})


@exercise.function(at=[(-3, 0.3, 4), (-3, 0.3, 20), (1, -0.5, 3)], hint="Undo the logit.")
def chance(b1, b2, dose):
    r"""From the line to a probability

    A logistic regression says that $\log\frac{q}{1-q} = \beta_1 + \beta_2 \times \text{dose}$,
    where $q$ is the probability that a mosquito dies. Write a function that returns $q$."""
    return 1 / (1 + np.exp(-(b1 + b2 * dose)))


@chance.mistake("That is the probability of surviving. Check the sign inside `np.exp`.")
def _(b1, b2, dose):
    return 1 / (1 + np.exp(b1 + b2 * dose))


@chance.mistake("Those are the odds. The probability is odds / (1 + odds).")
def _(b1, b2, dose):
    return np.exp(b1 + b2 * dose)


@exercise.model(points=2, hint="The response is a number of deaths out of a number of trials.")
def fit(cups):
    """A first model

    Fit a logistic regression for the number dead, with `dose` and `strain` as predictors and no
    interaction. Questions 3 to 5 are about this fit."""
    return bl.GLM("dead ~ dose + strain", cups, family="binomial", trials="exposed").fit()


@fit.mistake("A Poisson count has no ceiling, but no more can die than were exposed.")
def _(cups):
    return bl.GLM("dead ~ dose + strain", cups, family="poisson").fit()


@fit.mistake("`dose * strain` adds an interaction. Join the two with `+`.", credit=0.5)
def _(cups):
    return bl.GLM("dead ~ dose * strain", cups, family="binomial", trials="exposed").fit()


@exercise.number(points=2, hint="Five more units add five slopes to the log odds.")
def odds_ratio(fit):
    """The effect of the dose

    By what factor does an extra **5** mg/m² multiply the odds that a mosquito dies?"""
    return np.exp(5 * fit.estimates["dose"])


@odds_ratio.mistake("That is the odds ratio for 1 mg/m², not for 5.", credit=0.5)
def _(fit):
    return np.exp(fit.estimates["dose"])


@odds_ratio.mistake("Odds ratios multiply: five steps give the fifth power, not five times.")
def _(fit):
    return 5 * np.exp(fit.estimates["dose"])


@odds_ratio.mistake("That is the change in the log odds. Undo the log.", credit=0.25)
def _(fit):
    return 5 * fit.estimates["dose"]


@exercise.number(points=2, hint="Add up the log odds, strain included, and then use `chance`.")
def wild_kill(fit):
    """Today's dose

    The authority sprays 20 mg/m². What is the probability that this kills a wild mosquito?"""
    b = fit.estimates
    return 1 / (1 + np.exp(-(b["intercept"] + b["strain[T.wild]"] + 20 * b["dose"])))


@wild_kill.mistake("That is for the laboratory strain. Add the wild strain's term.", credit=0.5)
def _(fit, chance):
    return chance(fit.estimates["intercept"], fit.estimates["dose"], 20)


@wild_kill.mistake("Those are the odds, not the probability.", credit=0.5)
def _(wild_kill):
    return wild_kill / (1 - wild_kill)


@exercise.numbers("lab", "wild", points=2, hint="At a probability of a half, the log odds are 0.")
def half_dose(fit):
    """The dose that kills half

    Resistance is usually reported as the dose that kills half of the insects. Work it out for each
    strain."""
    b = fit.estimates
    return -b["intercept"] / b["dose"], -(b["intercept"] + b["strain[T.wild]"]) / b["dose"]


@half_dose.mistake("You set the log odds to 0.5. At a probability of 0.5 they are 0.", credit=0.25)
def _(fit, half_dose):
    return np.add(half_dose, 0.5 / fit.estimates["dose"])


@half_dose.mistake(
    "The wild strain's coefficient is a difference: add the intercept to it.", credit=0.5
)
def _(fit):
    return -fit.estimates[["intercept", "strain[T.wild]"]] / fit.estimates["dose"]


@exercise.given
def candidates(cups, fit):
    def fitted(terms):
        return bl.GLM(f"dead ~ {terms}", cups, family="binomial", trials="exposed").fit()

    return {"dose": fitted("dose"), "dose + strain": fit, "dose * strain": fitted("dose * strain")}


@exercise.numbers("dose", "dose + strain", "dose * strain", points=3, hint="A fit has an `.aic`.")
def aics(candidates):
    """Three accounts of the data

    Perhaps the strains do not differ (`dose`). Perhaps one needs a fixed amount more than the other
    (`dose + strain`). Or perhaps each extra milligram does less to one of them (`dose * strain`).
    Give the AIC of each model, in that order."""
    return [each.aic for each in candidates.values()]


@aics.mistake("You left out the penalty of 2 for each parameter.", credit=1 / 3)
def _(candidates):
    return [-2 * each.log_likelihood for each in candidates.values()]


@aics.mistake("Those are residual deviances. AIC is −2 log L plus 2 for each parameter.")
def _(candidates):
    return [each.deviance for each in candidates.values()]


@exercise.condition
def resistance_is_clear_and_one_model_leads(aics):
    return aics[0] - aics[1] > 10 and abs(aics[1] - aics[2]) > 1


@exercise.choice("dose", "dose + strain", "dose * strain", hint="Lower is better.")
def best(candidates):
    """The choice

    Which of the three does AIC prefer for your data?"""
    return min(candidates, key=lambda terms: candidates[terms].aic)


@best.mistake("That model has the highest AIC. Lower is better.")
def _(candidates):
    return max(candidates, key=lambda terms: candidates[terms].aic)


@best.mistake("The largest model always has the highest likelihood. AIC charges for its size.")
def _(candidates):
    return max(candidates, key=lambda terms: candidates[terms].log_likelihood)


@exercise.choice(
    "a", "b", "c", explain="AIC estimates how well a model predicts. It proves nothing true."
)
def small_gap():
    """Reading a small gap

    In another district, `dose + strain` has an AIC 1.2 lower than that of `dose * strain`. What
    follows?

    - **a.** The dose has been shown to act equally on both strains.
    - **b.** The models should predict about equally well, and an interaction is not ruled out.
    - **c.** The model without the interaction is 1.2 times as likely to be true."""
    return "b"


small_gap.mistake("Failing to find an interaction does not show that there is none.", answer="a")
small_gap.mistake("A gap in AIC is not a ratio of probabilities.", answer="c")


@exercise.written(points=3)
def advice(candidates, best):
    """Advise the authority

    Using the model that you chose, tell the authority whether the wild mosquitoes are resistant and
    how well today's dose works. Write three or four sentences with no jargon, and give one reason
    for caution."""
    b = candidates[best].estimates
    start = b["intercept"] + b["strain[T.wild]"]
    slope = b["dose"] + b.get("dose:strain[T.wild]", 0)
    lab, wild = -b["intercept"] / b["dose"], -start / slope
    kill = 1 / (1 + np.exp(-(start + 20 * slope)))
    return (
        f"The wild mosquitoes are resistant: it takes about {wild:.0f} mg/m² to kill half "
        f"of them, against {lab:.0f} for the laboratory strain. Today's dose kills about "
        f"{kill:.0%} of them. A higher dose should kill more, but we tested nothing above "
        "24 mg/m², and mosquitoes in a cup get more of the spray than those in a house."
    )
