"""The work behind each figure in the speed page of 0.1.0, in the names that its manual shows.

`release.py` runs this file as a program, once on each release. It answers the name of a job with
its cost, in CPU seconds unless the name gives another unit.
"""

import io
import itertools
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from statistics import median

import matplotlib.pyplot as plt
import numpy as np
from exploring import EVERY
from simulating import MODELS, regression

import bayeslab as bl
from benchmarks.timing import PEAK_MEMORY

SCRATCH = tempfile.TemporaryDirectory()
BUDGET = 0.1  # seconds for which a quick call is repeated
FIT_SIZES = [(100, 1, 2), (1000, 1, 2), (100_000, 20, 0), (10_000, 1, 200)]
POSTERIOR_SIZES = [(100, 2), (1000, 2), (5000, 20)]
LARGE = """
import bayeslab as bl, simulating
formula, data, options = simulating.regression("binomial", rows=rows, predictors=20)
posterior = bl.GLM(formula, data, **options).sample()
posterior.predict(), posterior.dic(), posterior.waic(), posterior.loo()
"""
LESSON_MODELS = {
    "seeds": ("cbind(y, N - y) ~ x + f", "binomial"),
    "survey": ("y ~ x + offset(log(A))", "poisson"),
    "flowers": ("y ~ log(x)", "gamma"),
}


def cpu(call, fresh=None):
    """The median time of a call. `fresh` makes its argument anew each time, off the clock."""
    times, end = [], time.process_time() + BUDGET
    while not times or time.process_time() < end:
        given = [fresh()] if fresh else []
        start = time.process_time()
        call(*given)
        times.append(time.process_time() - start)
    return median(times)


def drawn(plot, *arguments):
    plot(*arguments)
    plt.savefig(io.BytesIO(), format="raw")
    plt.close("all")


def program(*arguments):
    """The CPU seconds of `python ...`, with every process that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-P", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, cwd=SCRATCH.name)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def megabytes(*arguments):
    command = [sys.executable, "-c", PEAK_MEMORY, sys.executable, "-P", *map(str, arguments)]
    return int(subprocess.run(command, check=True, capture_output=True).stdout) / 1e3


def linear_model(data):
    priors = dict.fromkeys(["intercept", *data.columns.drop("y")], {"mean": 0, "variance": 1e6})
    return bl.LinearModel(data, "y", priors | {"variance": {"shape": 1, "scale": 1e-6}})


@cache
def maker(family, link, rows, columns, levels=0):
    """What makes a model from its table, and that table."""
    formula, data, options = regression(family, link, rows, columns, seed=7)
    if levels:
        formula, data["g"] = f"{formula} + g", [f"g{i % levels}" for i in range(rows)]
    return partial(bl.GLM, formula, data, **options), data


def sampling():
    def per_ess(make):
        ess = median(make().sample(seed=seed).ess().min() for seed in range(3))
        seeds = itertools.cycle(range(3))
        return 1000 * cpu(lambda: make().sample(seed=next(seeds))) / ess

    models = {"linear": partial(linear_model, regression("gaussian", rows=498)[1])}
    for name, (formula, family) in LESSON_MODELS.items():
        models[name] = partial(bl.GLM, formula, bl.load(name), family)
    for size, family in itertools.product([(200, 30), (10_000, 20)], dict(MODELS)):
        models[f"{family}, {size}"] = maker(family, None, *size)[0]
    for name, make in models.items():
        yield f"{name}, for an ESS of 1,000", partial(per_ess, make)


def fits():
    def fit(*model):
        make, _ = maker(*model)
        return cpu(lambda: make().fit())

    def after_fit(call, *size):
        make, data = maker("poisson", "log", *size)
        return cpu(partial(call, make().fit(), data))

    calls = {
        "predict": lambda fit, data: fit.predict(data),
        "summary": lambda fit, _: fit.summary(),
        "ratios": lambda fit, _: fit.ratios(),
        "residuals": lambda fit, _: fit.residuals(),
        "check": lambda fit, _: fit.check(),
        "compare": lambda fit, _: bl.compare({"a": fit, "b": fit}),
        "plot": lambda fit, _: drawn(fit.plot),
    }
    for size in FIT_SIZES:
        for family, link in MODELS:
            yield f"fit, {family}, {link}, {size}", partial(fit, family, link, *size)
        for name, call in calls.items():
            yield f"{name}, {size}", partial(after_fit, call, *size)
    for rows in (100, 1000, 100_000):
        make = maker("binomial", None, rows, 6)[0]
        yield f"stepwise, {rows}", partial(cpu, lambda make=make: bl.stepwise(make()))


def posteriors():
    def jobs(make):
        model = make()
        posterior = model.sample(seed=1)
        yield "sample", partial(cpu, bl.GLM.sample, make)  # a model remembers its peaks
        yield "sample_prior", partial(cpu, model.sample_prior)
        for verb in ("summary", "ess", "r_hat"):  # a posterior remembers these
            yield verb, partial(cpu, getattr(bl.Posterior, verb), partial(model.sample, seed=1))
        for verb in ("hpd", "loo", "waic", "dic", "predict", "simulate", "check", "to_arviz"):
            yield verb, partial(cpu, getattr(posterior, verb))
        yield "new observations", partial(cpu, partial(posterior.predict, kind="observation"))
        for verb in ("plot_forest", "plot_predictive"):
            yield verb, partial(cpu, partial(drawn, getattr(posterior, verb)))

    for size in POSTERIOR_SIZES:
        for name, job in jobs(maker("poisson", None, *size)[0]):
            yield f"{name}, {size}", job


def linear_models():
    for size in POSTERIOR_SIZES:
        data = maker("gaussian", None, *size)[1]
        model = linear_model(data)
        posterior = model.sample(seed=1)
        new, rows = data.drop(columns="y").iloc[0].to_dict(), data.assign(mean=0.5, variance=2.0)
        calls = {
            "posteriors_to_frame": model.posteriors_to_frame,
            "residuals": model.residuals,
            "predict_distribution": partial(model.predict_distribution, new),
            "likelihood": partial(model.likelihood, rows),
            "log_likelihood": partial(model.log_likelihood, rows),
            "dic": posterior.dic,
            "autocorrelation": posterior.autocorrelation,
            "plot_trace": partial(drawn, posterior.plot_trace, model.variable_names),
        }
        for name, call in calls.items():
            yield f"{name}, {size}", partial(cpu, call)


def many_rows():
    for rows in (1000, 10_000, 100_000):
        make = maker("binomial", None, rows, 20)[0]
        yield f"sample, {rows}", partial(cpu, bl.GLM.sample, make)
        posterior = make().sample()
        for verb in ("predict", "dic", "waic", "loo"):
            yield f"{verb}, {rows}", partial(cpu, getattr(posterior, verb))
        yield f"memory, {rows}, MB", partial(megabytes, "-c", f"rows = {rows}{LARGE}")
    data = maker("gaussian", None, 1_000_000, 20)[1]
    yield "LinearModel, 1000000", partial(cpu, lambda: linear_model(data).sample())


def explorers():
    from bayeslab import explore

    vague, slope = {"mean": 0, "variance": 1e8}, {"mean": 0, "variance": 400}
    priors = {"intercept": vague, "flipper_length_mm": slope, "variance": {"shape": 1, "scale": 1}}
    birds = bl.load("penguins")[["body_mass_g", "flipper_length_mm"]].dropna()
    names = {name: getattr(explore, name) for name in explore.__all__} | {
        "seeds": bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N"),
        "penguins": bl.LinearModel(birds, "body_mass_g", priors),
    }

    def move(call, control):
        """The median of ten steps up, in an explorer that has not seen them."""
        explorer = eval(call, names)
        values, times = explorer.choices()[control].values, []
        now = np.searchsorted(values, explorer.controls[control].value)
        assert explorer.image.value
        for value in values[now + 1 : now + 11]:
            start = time.process_time()
            explorer.controls[control].value = value
            times.append(time.process_time() - start)
        return median(times)

    for call, control in EVERY.items():
        with suppress(NameError, ValueError):  # the release has no such explorer
            eval(call, names)
            yield call, partial(move, call, control)


def reading():
    for rows in (100, 1000, 100_000):
        path = Path(SCRATCH.name, f"{rows}.csv")
        maker("binomial", None, rows, 6)[1].round(4).to_csv(path, index=False)
        yield f"read_table, {rows}", partial(cpu, partial(bl.read_table, path))


def starting():
    first = "import bayeslab as bl; bl.GLM('y ~ x + f', bl.load('seeds'), 'binomial', trials='N')"
    yield "import", partial(program, "-c", "import bayeslab")
    yield "the first posterior", partial(program, "-c", f"{first}.sample()")
    yield "--help", partial(program, "-m", "bayeslab", "--help")
    yield "init", partial(program, "-m", "bayeslab", "init", "workspace")


def lessons():
    def deck(lesson):
        return Path(SCRATCH.name, f"{lesson.stem}.html")

    def export(lesson):
        deck(lesson).unlink(missing_ok=True)
        return program("-m", "bayeslab", "slides", lesson, "-o", deck(lesson))

    for lesson in sorted(Path(RELEASE, "lessons").glob("*.ipynb")):
        run = partial(program, "-c", "import nbclient.cli as cli; cli.main()", lesson)
        yield f"{lesson.name[:2]}, run", run
        yield f"{lesson.name[:2]}, slides", partial(export, lesson)
        yield f"{lesson.name[:2]}, slides, MB", lambda x=lesson: deck(x).stat().st_size / 1e6


def marking():
    courses, latest = itertools.count(), {}

    def assign(measure, path, students):
        roster = Path(SCRATCH.name, "roster.csv")
        roster.write_text("\n".join(["id", *map(str, range(students))]), encoding="utf-8")
        course = Path(SCRATCH.name, f"course-{next(courses)}")
        latest.setdefault((path, students), course)
        return measure("-m", "bayeslab", "assign", path, "--roster", roster, "-o", course)

    def grade(measure, path, students):
        from benchmarks.solving import hand_in

        if (path, students) not in latest:
            assign(program, path, students)
        course, copy = latest[path, students], Path(SCRATCH.name, f"course-{next(courses)}")
        if not (folder := course.with_suffix(".in")).exists():
            hand_in(course, path.stem, folder)
        return measure("-m", "bayeslab", "grade", shutil.copytree(course, copy), folder)

    paths = sorted(Path(RELEASE, "lessons", "assignments").glob("*.py"))
    for verb, path in itertools.product([assign, grade], paths):
        is_scaled = path.stem == "logistic"
        for students in (10, 100, 1000) if is_scaled else (100,):
            name = f"{verb.__name__}, {path.stem}, {students}"
            yield name, partial(verb, program, path, students)
            if is_scaled:
                yield f"{name}, MB", partial(verb, megabytes, path, students)


SECTIONS = [sampling, fits, posteriors, linear_models, many_rows, explorers, reading, starting]
SECTIONS += [lessons, marking]

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    plt.switch_backend("Agg")
    RELEASE, section = sys.argv[1:]
    answers, sys.stdout = sys.stdout, io.StringIO()
    jobs = dict(next(each for each in SECTIONS if each.__name__ == section)())
    print(json.dumps([bl.__file__, *jobs]), file=answers, flush=True)
    for line in sys.stdin:
        print(jobs[line.strip()](), file=answers, flush=True)
