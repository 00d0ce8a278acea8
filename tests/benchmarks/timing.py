"""What the benchmarks share."""

import time
from statistics import median

# A child's peak memory starts from its parent's, so a small process stands between.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(call, budget=0.4):
    """The median time of a warm call. One that outlasts the budget several times is timed once."""
    times = []
    while sum(times[1:]) < budget and len(times) < 200 and sum(times) < 10 * budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times[1:] or times)


def figure(value):
    return f"{float(f'{value:.2g}'):,.0f}" if value >= 10 else f"{value:.2g}"


def heading(*columns):
    print()
    row(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)
