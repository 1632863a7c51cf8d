"""Drives pytest for one run: picks the checks, turns their endings into outcomes, cleans up."""

import signal
from collections.abc import Generator

import pytest

from docs_search_contract.errors import Broken, NotRun, NotSupported
from docs_search_contract.report import Outcome, Report, Status, evidence, quoted
from docs_search_contract.rules import LEVELS, RULES, Rule
from docs_search_contract.run import Run


def rule_of(item: pytest.Item) -> Rule | None:
    mark = item.get_closest_marker("rule")
    return RULES[mark.args[0]] if mark else None


class Suite:
    """A pytest plugin. It leaves alone any test that names no rule."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.report = Report(run, {rule: [] for rule in run.settings.rules}, [])

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if rule_of(item) in (None, *self.report.outcomes)]
        # strict.ws.unknown has to see the suite's workspace before the first write makes it.
        items.sort(key=lambda item: rule_of(item) != RULES["strict.ws.unknown"])

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        # A write that was broken off could land after the clean-up, so the check under way ends
        # first. A second signal does not wait.
        def stop(number: int, _: object) -> None:
            session.shouldstop = "stopped"
            signal.signal(number, signal.default_int_handler)

        before = {each: signal.signal(each, stop) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            return (yield)
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.run.client.exchanges.clear()
        if rule := rule_of(item):
            item.user_properties.append(("rule", rule.id))
            if rule.tier not in LEVELS:
                self.run.need_feature(rule.tier)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        result = yield
        rule = rule_of(item)
        if rule and call.excinfo:
            outcome = self._outcome(rule, call.excinfo.value)
            self.report.outcomes[rule].append(outcome)
            # Replacing pytest's traceback also keeps its arguments and locals out of sight.
            if outcome.status is Status.FAILED:
                result.longrepr = outcome.text
            else:
                result.outcome = "skipped"
                reason = f"{rule.id} {outcome.status.value}: {outcome.text}"
                result.longrepr = (str(item.path), (item.location[1] or 0) + 1, reason)
        elif rule and call.when == "call":
            self.report.outcomes[rule].append(Outcome(Status.PASSED))
        return result

    def _outcome(self, rule: Rule, error: BaseException) -> Outcome:
        if isinstance(error, NotSupported | NotRun):
            status = Status.NOT_RUN if isinstance(error, NotRun) else Status.NOT_SUPPORTED
            return Outcome(status, quoted(str(error), self.run.settings.login))
        if isinstance(error, Broken):
            return Outcome(Status.FAILED, evidence(rule, str(error), error.reply, self.run))
        last = next(reversed(self.run.client.exchanges), None)
        expected = f"a reply that the check can read, but it stopped with {error!r}"
        return Outcome(Status.FAILED, evidence(rule, expected, last, self.run))

    # Last, so that fixtures are torn down first. pytest calls this after Ctrl-C as well.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self.report.finished = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        self.report.leftovers = self.run.sweep()
        if self.report.finished and not self.report.passed:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.section("docs-search contract")
        terminalreporter.write_line(f"{self.report.heading()}\n{self.report.body()}")


def active_suite(config: pytest.Config) -> Suite | None:
    plugins = config.pluginmanager.get_plugins()
    return next((plugin for plugin in plugins if isinstance(plugin, Suite)), None)
