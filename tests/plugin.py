"""Settings for every test, the lessons and docstrings included. pyproject.toml loads this file."""

import os

import pytest

pytest_plugins = ["lesson_checks"]

for library in ("OPENBLAS", "OMP", "MKL"):  # the workers already fill the cores
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
os.environ.pop("MPLBACKEND", None)  # kernels would inherit it, and show no pictures


def pytest_configure():
    import matplotlib

    matplotlib.use("Agg")


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Two workers for the whole suite, and none for tests that were asked for by name."""
    return 0 if config.args_source is pytest.Config.ArgsSource.ARGS else 2


def forbid_skip(report):
    if report.skipped and os.environ.get("BAYESLAB_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"BAYESLAB_NO_SKIPS is set. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_skip((yield))
