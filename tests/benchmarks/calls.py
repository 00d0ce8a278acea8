"""Each public call beside its natural peer, on small, middling and large inputs."""

import io
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from simulating import MODELS, regression

import bayeslab as bl
from benchmarks.sampling import baypy_model, vague_priors
from benchmarks.timing import figure, heading, row, seconds

LINKS = {"identity": "Identity", "log": "Log", "logit": "Logit", "probit": "Probit"}


def table(title, sizes, calls):
    """`calls(size)` gives {name: (ours, the peer's or None)}."""
    heading(title, *sizes)
    columns = [{name: cell(*pair) for name, pair in calls(size).items()} for size in sizes.values()]
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def cell(ours, theirs=None):
    took = seconds(ours, 0.2)
    return figure(1000 * took) + (f" ({figure(seconds(theirs, 0.2) / took)}×)" if theirs else "")


def fitting(size):
    rows, columns, levels = size
    calls = {}
    for family, link in MODELS:
        formula, data, options = regression(family, link, rows, columns, seed=7)
        if levels:
            formula, data["g"] = f"{formula} + g", [f"g{i % levels}" for i in range(rows)]

        def ours(formula=formula, data=data, options=options):
            return bl.GLM(formula, data, **options).fit()

        def theirs(formula=formula, data=data, family=family, link=link):
            if family == "negative_binomial":  # its GLM does not estimate θ
                return smf.negativebinomial(formula, data).fit(method="newton", disp=0)
            link = getattr(sm.families.links, LINKS.get(link, "CLogLog"))()
            return smf.glm(formula, data, family=getattr(sm.families, family.title())(link)).fit()

        calls[f"`fit`, {family}, {link}"] = ours, theirs
        if family == "poisson":
            fit, peer, new = ours(), theirs(), data
    return calls | {
        "`predict`": (lambda: fit.predict(new), lambda: peer.get_prediction(new).summary_frame()),
        "`summary`": (fit.summary, peer.summary),
        "`ratios`": (fit.ratios, lambda: np.exp(pd.concat([peer.params, peer.conf_int()], axis=1))),
        "`residuals`": (fit.residuals,),
        "`check`": (fit.check,),
        "`compare`": (lambda: bl.compare({"a": fit, "b": fit}),),
        "`plot`": (drawn(fit.plot),),
    }


def drawn(plot):
    def call():
        plot()
        plt.savefig(io.BytesIO(), format="raw")
        plt.close("all")

    return call


def posteriors(size):
    import arviz

    formula, data, options = regression("poisson", None, *size, seed=7)
    model = bl.GLM(formula, data, **options)
    posterior = model.sample(seed=1)
    theirs = posterior.to_arviz()

    def anew():  # so that nothing is remembered from the last call
        return bl.Posterior(model, posterior.run)

    return {
        "`sample`": (lambda: model.with_priors({}).sample(),),  # a model remembers its peaks
        "`sample_prior`": (model.sample_prior,),
        "`summary`": (lambda: anew().summary(), lambda: arviz.summary(theirs)),
        "`ess`": (lambda: anew().ess(), lambda: arviz.ess(theirs)),
        "`r_hat`": (lambda: anew().r_hat(), lambda: arviz.rhat(theirs)),
        "`hpd`": (posterior.hpd, lambda: arviz.hdi(theirs)),
        "`loo`": (posterior.loo, lambda: arviz.loo(theirs)),
        "`waic`": (posterior.waic,),
        "`dic`": (posterior.dic,),
        "`predict`": (posterior.predict,),
        '`predict(kind="observation")`': (lambda: posterior.predict(kind="observation"),),
        "the same from a fit": (lambda: model.fit().predict(kind="observation"),),
        "`simulate`": (posterior.simulate,),
        "`check`": (posterior.check,),
        "`to_arviz`": (posterior.to_arviz,),
        "`plot_forest`": (drawn(posterior.plot_forest), drawn(lambda: arviz.plot_forest(theirs))),
        "`plot_predictive`": (drawn(posterior.plot_predictive),),
    }


def linear_models(size):
    from baypy import analysis, diagnostics
    from baypy import regression as gibbs

    _, data, _ = regression("gaussian", None, *size, seed=7)
    lm, peer = bl.LinearModel(data, "y", vague_priors(data)), baypy_model(data)
    posterior = lm.sample(seed=1)
    gibbs.LinearRegression.sample(peer, 1000, 50, 4, seed=1)
    new, rows = data.drop(columns="y").iloc[0].to_dict(), data.assign(mean=0.5, variance=2.0)
    arguments = {"posteriors_to_frame": [], "residuals": [], "predict_distribution": [new]}
    arguments |= {"likelihood": [rows], "log_likelihood": [rows]}
    return {
        f"`{name}`": [lambda m=m, n=name, a=given: getattr(m, n)(*a) for m in (lm, peer)]
        for name, given in arguments.items()
    } | {
        "`dic`": (posterior.dic, lambda: analysis.compute_DIC(peer, False)),
        "`autocorrelation`": (
            posterior.autocorrelation,
            lambda: diagnostics.autocorrelation_summary(peer.posteriors, None, False),
        ),
        "`plot_trace`": (
            drawn(lambda: posterior.plot_trace(lm.variable_names)),
            drawn(lambda: analysis.trace_plot(peer.posteriors)),
        ),
    }


def others(rows):
    formula, data, options = regression("binomial", rows=rows, predictors=6, seed=7)
    return {"`stepwise`": (lambda: bl.stepwise(bl.GLM(formula, data, **options)),)}


def main():
    warnings.simplefilter("ignore")
    plt.switch_backend("Agg")
    print("\nMilliseconds a call, and in brackets how many times as long the peer takes.")
    sizes = {"100 × 3": (100, 1, 2), "1,000 × 3": (1000, 1, 2), "100,000 × 20": (100_000, 20, 0)}
    table("Fits, against statsmodels", sizes | {"10,000 × 200 levels": (10_000, 1, 200)}, fitting)
    sizes = {"100 × 3": (100, 2), "1,000 × 3": (1000, 2), "5,000 × 20": (5000, 20)}
    table("Posteriors, against ArviZ", sizes, posteriors)
    table("LinearModel, against baypy", sizes, linear_models)
    table("Others", {f"{rows:,} × 6": rows for rows in (100, 1000, 100_000)}, others)
