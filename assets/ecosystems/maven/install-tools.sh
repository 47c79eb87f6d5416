# Downloads ASM and JUnit's launcher, and compiles the coverage agent and the test runner against them.
set -eu
cd "$INSTALLED"
for artifact in org.ow2.asm:asm:9.9.1 org.ow2.asm:asm-tree:9.9.1 \
  org.junit.platform:junit-platform-console-standalone:1.14.4; do
  mvn -B -q -Dmaven.repo.local="$INSTALLED/repository" "$DEPENDENCY_PLUGIN:copy" \
    -Dartifact="$artifact" -DoutputDirectory="$INSTALLED" -Dmdep.stripVersion=true
done
mkdir agent probes runner
mv junit-platform-console-standalone.jar junit.jar
javac -d agent Counters.java LastLook.java
javac -d probes -cp asm.jar:asm-tree.jar Probes.java
javac -d runner -cp junit.jar RunTests.java
echo 'Premain-Class: vulntrial.Counters' >agent.mf
echo 'Class-Path: asm.jar asm-tree.jar' >probes.mf
jar cfm agent.jar agent.mf -C agent .
jar cfm probes.jar probes.mf -C probes .
