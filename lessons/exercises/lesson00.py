"""The warm-up exercises of the start page."""

import numpy as np

import bayeslab as bl
from bayeslab.course.exercises import exercise


@exercise.given
def seeds():
    return bl.load("seeds")


@exercise.number(hint="Divide the living seeds by all the seeds.", explain="That is all it takes.")
def fraction():
    return 6 / 8


fraction.mistake("That is the fraction that died.", answer=2 / 8)
fraction.mistake("You divided the living by the dead. Divide by all the seeds.", answer=6 / 2)


@exercise.number(hint="Find the chance that one seed dies. Independent chances multiply.")
def both_die():
    return (1 - 0.7) ** 2


both_die.mistake("That is the chance that both survive.", answer=0.49)
both_die.mistake("That is the chance that at least one dies.", answer=0.51)
both_die.mistake("You added the two chances. For both to happen, multiply.", answer=0.6)


@exercise.number(hint="`np.exp` undoes `np.log`.", explain="Here, log always means natural log.")
def number():
    return np.exp(3)


number.mistake("That undoes a log to base 10. The natural log has base e.", answer=1000)
number.mistake("That is the log of 3. Go the other way.", answer=np.log(3))


@exercise.function(
    at=[-1, 0, 2.5], hint="Start at the intercept, and add the slope for each unit of `x`."
)
def line(x):
    return 2 + 3 * x


@line.mistake("The two are swapped: it is the slope that multiplies `x`.")
def _(x):
    return 3 + 2 * x


@exercise.number(hint='`seeds["y"]` picks the column, and a column has a `.mean()`.')
def mean_alive(seeds):
    return seeds["y"].mean()


@mean_alive.mistake("That is the total. Divide by the number of rows.")
def _(seeds):
    return seeds["y"].sum()
