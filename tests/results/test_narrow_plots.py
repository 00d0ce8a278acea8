"""Checks drawn side by side keep their words to their own panels."""

import matplotlib.pyplot as plt
import pytest

import bayeslab as bl


@pytest.mark.parametrize("across", [1, 3])
def test_titles_and_legends_fit_and_hide_nothing(across):
    fit = bl.GLM("y ~ x", bl.load("seeds"), family="binomial", trials="N").fit()
    figure, axes = plt.subplots(2, across, figsize=(6.4, 7), layout="constrained", squeeze=False)
    panels = fit.plot_predictive(ax=axes[0, 0]), fit.plot_rootogram(ax=axes[1, 0])
    figure.draw_without_rendering()
    for ax in panels:
        legend, room = ax.get_legend().get_window_extent(), ax.bbox.padded(12)
        assert room.x0 < legend.x0 and legend.x1 < room.x1
        assert ax.transData.transform((0, ax.dataLim.ymax))[1] < legend.y0
    title = panels[1].title.get_window_extent()
    assert room.x0 < title.x0 and title.x1 < room.x1
    plt.close(figure)
