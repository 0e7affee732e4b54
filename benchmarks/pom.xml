<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kedge</groupId>
    <artifactId>kedge-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>kedge-benchmarks</artifactId>
  <name>Kedge benchmarks</name>
  <description>The same jobs on Kedge and on its peers. Each has a module, so that none sees another's libraries</description>
  <packaging>pom</packaging>

  <modules>
    <module>jobs</module>
    <module>on-flink</module>
    <module>on-kedge</module>
    <module>on-parallel-consumer</module>
    <module>on-peers</module>
    <module>on-storm</module>
    <module>runner</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <flink.version>2.2.1</flink.version>
    <flink-kafka.version>5.0.0-2.2</flink-kafka.version>
    <parallel-consumer.version>0.5.3.3</parallel-consumer.version>
    <storm.version>2.8.3</storm.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.kedge</groupId>
        <artifactId>kedge-benchmark-jobs</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <!-- The runner starts each contender on its module's class path. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
