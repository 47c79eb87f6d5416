

# Appended to pytest-json-report's plugin in a sandbox. The plugin keeps a test's latest report,
# so a subtest that passes would replace one that failed.
def _keep_failed_subtests(log_report):
    failed = {}

    def pytest_runtest_logreport(self, report):
        log_report(self, report)
        test = self._json_tests.get(report.nodeid, {})
        if report.when == "setup":
            failed.pop(report.nodeid, None)
        expected = report.skipped and hasattr(report, "wasxfail")
        if hasattr(report, "context") and (report.failed or expected):
            outcome = "xfailed" if expected else "failed"
            failed.setdefault(report.nodeid, {"outcome": outcome, "call": test.get("call", {})})
        test.update(failed.get(report.nodeid, {}))

    return pytest_runtest_logreport


JSONReport.pytest_runtest_logreport = _keep_failed_subtests(JSONReport.pytest_runtest_logreport)
