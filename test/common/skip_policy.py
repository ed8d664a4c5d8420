"""A pytest plugin, for every suite, that keeps a skip from passing unseen.

The only reason to skip is the lack of a corpus, so a skip fails if CRIMP_CORPUS names
one. Otherwise each is added to the file that CRIMP_SKIP_LOG names, for utils/check.
"""

import os
from collections.abc import Generator
from pathlib import Path

import pytest
from corpus_manifest import named_folder

Report = pytest.CollectReport | pytest.TestReport


def _judge(report: Report) -> Report:
    if not report.skipped or hasattr(report, "wasxfail"):
        return report
    if named_folder():
        *_, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"CRIMP_CORPUS is set, so no test may skip. {reason}"
    elif log := os.environ.get("CRIMP_SKIP_LOG"):
        with Path(log).open("a", encoding="utf-8") as file:
            print(report.nodeid, file=file)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Report, Report]:
    return _judge((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report() -> Generator[None, Report, Report]:
    return _judge((yield))
