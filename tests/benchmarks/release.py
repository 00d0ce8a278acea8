"""Today's code against release 0.1.0, on the same work, taking turns so that noise hits both."""

import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.release_jobs import SECTIONS
from benchmarks.timing import figure, heading, row

ROOT = Path(__file__).parents[2]
RELEASE = "f0e063e"
WORSE = 1.2  # a cost that has grown by more than this is listed
TURNS = 7  # for each job and release; the best one counts
ENOUGH = 12  # seconds, after which a job gets no more turns, unless it looks worse


def unpack(folder):
    archive = Path(folder, "release.tar")
    subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=ROOT, check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")


@contextmanager
def worker(code, release, section):
    """The names of a section's jobs, and what gives the cost of one with the package in `code`."""
    with subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("release_jobs.py"), release, section],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(code), str(ROOT / "tests")])},
    ) as process:
        package, *names = json.loads(process.stdout.readline())
        assert Path(package).is_relative_to(code), package

        def cost(name):
            print(name, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield names, cost


def compared(name, then, now):
    old, new, start = [], [], time.perf_counter()
    for turn in range(TURNS):
        old.append(then(name))
        new.append(now(name))
        spent = time.perf_counter() - start
        if spent > ENOUGH * (1 if min(new) < WORSE * min(old) else 4) and turn:
            break
    return min(old), min(new)


def main(sections=None, only="", every=False):
    """`only` is a pattern for the jobs' names, and `every` lists each job."""
    with tempfile.TemporaryDirectory() as release:
        unpack(release)
        heading("Work", "Figures", "Least ratio", "Median", "Greatest", "Over 20% worse")
        for section in sections or [each.__name__ for each in SECTIONS]:
            ratios = {}
            with (
                worker(release, release, section) as (names, then),
                worker(ROOT, release, section) as (_, now),
            ):
                for name in filter(re.compile(only).search, names):
                    old, new = compared(name, then, now)
                    ratios[name] = new / old
                    if every:
                        row(name, f"{old:.3g}", f"{new:.3g}", f"{new / old:.2f}")
            ordered = sorted(ratios.values())
            spread = ordered[0], ordered[len(ordered) // 2], ordered[-1]
            worse = [f"{name}: {figure(ratio)}" for name, ratio in ratios.items() if ratio > WORSE]
            row(section, str(len(ratios)), *map(figure, spread), "; ".join(worse))
