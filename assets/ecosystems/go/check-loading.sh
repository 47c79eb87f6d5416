# A package that does not compile has no tests that count. A download that fails is an error.
if grep -E '://|requires go' /tmp/errors; then exit 1; fi
