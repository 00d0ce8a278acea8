"""Running many lessons in one kernel. Most of a lesson's cost is in starting and in drawing."""

# Each figure is still drawn, so that its errors and warnings show: but once, and small.
AFRESH = """\
%config InlineBackend.print_figure_kwargs = {{"bbox_inches": None, "dpi": 30}}
import os, matplotlib.pyplot as plt
os.chdir({folder!r})
plt.close(plt.figure())
plt.uninstall_repl_displayhook()
%reset -f
"""


def afresh(folder):
    """Code that empties a kernel, for a lesson that lies in this folder."""
    return AFRESH.format(folder=str(folder))
