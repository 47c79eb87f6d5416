# Reports are opened in a real browser, and the Lasso is checked against scikit-learn.
apt_packages fonts-liberation
if ! grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; then
  apt_packages chromium
elif [ -z "${VULNTRIAL_TEST_CHROMIUM:-}" ] && [ ! -x "$tools/bin/chromium" ]; then
  # Ubuntu's chromium is a snap, which needs snapd and cannot read the tests' files in /tmp.
  echo "Installing with npm into $tools/chromium: a headless Chromium"
  apt_packages libnss3 libnspr4 libexpat1 fontconfig
  npm install --silent --ignore-scripts --prefix "$tools/chromium" @sparticuz/chromium@153.0.0
  (cd "$tools/chromium" && TMPDIR=$PWD node -e "import('@sparticuz/chromium').then((m) => m.default.executablePath())")
  ln -sf "$tools/chromium/chromium" "$tools/bin/chromium"
fi
python_packages scikit-learn scikit-learn==1.7.2
