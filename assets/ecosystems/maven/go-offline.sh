# The tests have none of the user's settings, and Maven takes only what came from a repository that it knows.
mkdir -p /task/.m2
find /task/.m2 \( -name _remote.repositories -o -name resolver-status.properties -o -name '*.lastUpdated' \) -delete
find /task/.m2 -name 'maven-metadata-*.xml' ! -name '*-local.xml' ! -name '*-central.xml' \
  -execdir mv {} maven-metadata-central.xml \;
