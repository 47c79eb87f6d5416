# Asks Maven for the class path of each folder in $MODULES, and keeps the sources and resources that it
# generates. Maven compiles nothing here, so a source level that today's javac refuses does no harm.
set -u
[ -d "$INSTALLED/repository" ] || cp -R "$JAVA_TOOLS/repository" "$INSTALLED/"
[ ! -f "$INSTALLED/pom.xml" ] || cp "$INSTALLED/pom.xml" .
maven() {
  MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -q -Dmaven.repo.local="$INSTALLED/repository" \
    -Dmaven.compiler.fork=true -Dmaven.compiler.executable=/bin/true \
    -Denforcer.skip -Dcheckstyle.skip -Drat.skip -Dlicense.skip -Danimal.sniffer.skip \
    -Dmaven.gitcommitid.skip -Dmaven.buildNumber.skip -Dmdep.outputFile=target/class-path.txt \
    "$@" "$DEPENDENCY_PLUGIN:build-classpath"
}

status=0
maven --fail-never --also-make --projects "$(echo "$MODULES" | paste -sd,)" test-compile
IFS='
'
for module in $MODULES; do
  # A plugin failed, or the root does not list the module.
  [ -f "$module/target/class-path.txt" ] || maven --file "$module" || status=1
  for folder in target/test-classes target/classes src/test/resources src/main/resources; do
    echo "$PWD/$module/$folder"
  done >>"$INSTALLED/class-path.txt"
  { tr : '\n' <"$module/target/class-path.txt"; echo; } >>"$INSTALLED/class-path.txt"
done
mkdir -p "$INSTALLED/generated"
find . -path '*/target/class-path.txt' | while read -r listed; do
  cp -Rn --parents "${listed%/*}" "$INSTALLED/generated"
done
exit $status
