<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>vulntrial</groupId>
  <artifactId>export-graphs</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>io.joern</groupId>
      <artifactId>c2cpg_3</artifactId>
      <version>4.0.379</version>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.13.2</version>
    </dependency>
  </dependencies>
</project>
