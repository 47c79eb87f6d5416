# Surefire downloads what starts a test only when it has one to start. The JVM that it forks here ends at once.
ready() {
  mvn -B --fail-never test {{options}} -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false \
    -Dmaven.surefire.debug=-version >/tmp/maven.log 2>&1 || true
}
ready
if grep -qE 'option [0-9.]+ is no longer supported|release version [0-9] not supported' /tmp/maven.log; then
  level='[[:alnum:].]*([sS]ource|[tT]arget|[jJ]ava|jdk)[[:alnum:].]*'
  find . -name pom.xml -exec sed -i -E "s#>1\.[3-7]</($level)>#>1.8</\1>#; s#>[67]</([a-z.]*release)>#>8</\1>#" {} +
  mkdir -p .mvn
  printf '\n%s' -Dmaven.compiler.source=8 -Dmaven.compiler.target=8 >>.mvn/maven.config
  ready
fi
if grep -E 'ERROR.*(COMPILATION|Compilation fail|not resolve|resolvable|not be resolved)' /tmp/maven.log; then
  grep -m 8 '^\[ERROR\] .' /tmp/maven.log | cut -c 1-600
  exit 1
fi
