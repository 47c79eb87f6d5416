

@__import__("pytest").mark.xfail(strict=False)
def test_name():
    raise AssertionError
