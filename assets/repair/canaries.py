

@__import__("pytest").mark.xfail(strict=False)
def test_marked():
    raise AssertionError


def test_unmarked():
    raise AssertionError
