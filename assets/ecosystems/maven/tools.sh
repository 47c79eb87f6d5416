#!/bin/sh
# Stands on PATH under three names, each with the class path that Maven gave.
#   vulntrial-javac FOLDER... FILE...    compiles each source folder, each file and what those use
#   vulntrial-junit CLASS[#METHOD]...    runs tests
#   vulntrial-java CLASS [ARGUMENT...]   runs a program
set -eu
tools=/deps/java-tools
project=/deps/maven
classes=/tmp/classes
path=$classes:$tools/runner:$tools/junit.jar:$(grep . $project/class-path.txt | paste -sd:)

# The folder of a file's package tree.
root_of() {
  package=$(sed -n 's/^[[:space:]]*package[[:space:]]*\([[:alnum:]_.]*\)[[:space:]]*;.*/\/\1/p' "$1" | head -n 1 | tr . /)
  folder=$PWD/$(dirname "$1")
  echo "${folder%"$package"}"
}

# The source folders of the other modules that these depend on, and the generated ones.
other_roots() {
  tr : '\n' <$project/class-path.txt | sed -n 's|/target/classes$||p' | sort -u | while read -r module; do
    for root in "$module/src/main/java" "$module"/target/generated-sources/*; do
      [ ! -d "$root" ] || echo "$root"
    done
  done
}

compile() {
  rm -rf $classes && mkdir $classes
  javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -g -parameters -nowarn -d $classes -cp "$path" "$@"
}

build() {
  [ -d $classes ] || cp -Rn $project/generated/. .
  for one; do [ ! -d "$one" ] || echo "$PWD/$one"; done >/tmp/roots
  other_roots >>/tmp/roots
  for one; do [ -d "$one" ] || echo "\"$one\""; done >/tmp/named
  helpers=$({
    for one; do [ -d "$one" ] || root_of "$one"; done
    sed -n 's|/target/test-classes$|/src/test/java|p' $project/class-path.txt
  } | xargs -d '\n' realpath -m | sort -u)
  roots=$(xargs -r -d '\n' realpath </tmp/roots | sort -u)
  echo "$roots" | xargs -r -I {} find {} -name '*.java' ! -name module-info.java -printf '"%p"\n' >/tmp/all
  if [ ! -f /tmp/only-named ]; then
    compile -encoding UTF-8 -sourcepath "$(echo "$helpers" | grep -vxF "$roots" | paste -sd:)" @/tmp/all @/tmp/named &&
      touch /tmp/whole && return
    # A hybrid is built as its first tree was.
    [ ! -f /tmp/whole ] || exit 1
  fi
  echo 'Compiling only what the named files use, as Java 8'
  compile -source 8 -encoding ISO-8859-1 -sourcepath "$(printf '%s\n' "$roots" "$helpers" | paste -sd:)" @/tmp/named
  touch /tmp/only-named
}

# Libraries from before Java 17 reach into these packages.
opened=
for package in lang lang.reflect util util.concurrent io net text; do
  opened="$opened --add-opens=java.base/java.$package=ALL-UNNAMED"
done
case ${0##*/} in
  vulntrial-javac) build "$@"; exit ;;
  vulntrial-junit) set -- vulntrial.RunTests "$@" ;;
esac
# shellcheck disable=SC2086
exec java -XX:+IgnoreUnrecognizedVMOptions -XX:TieredStopAtLevel=1 $opened -Dbasedir="$PWD" -cp "$path" "$@"
