<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kedge</groupId>
    <artifactId>kedge-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>kedge-deploy-checks</artifactId>
  <name>Kedge deployment checks</name>
  <description>Tests the image, the Helm chart, the alerts and the dashboards</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <!-- The tests need Helm, Prometheus and buildah: run them with .ci/deploy. -->
    <deploy-checks.skip>true</deploy-checks.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.kedge</groupId>
      <artifactId>kedge-testbed</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tools.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <skipITs>${deploy-checks.skip}</skipITs>
          <skipTests>false</skipTests>
          <failIfNoTests>true</failIfNoTests>
          <workingDirectory>${project.basedir}/../..</workingDirectory>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
