<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>dev.kedge</groupId>
  <artifactId>kedge-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <name>Kedge</name>
  <description>Stream topologies inside a Spring Boot application</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>
  <!-- Empty, or Spring Boot's own would be inherited as Kedge's. -->
  <url/>
  <developers>
    <developer/>
  </developers>
  <scm>
    <url/>
  </scm>

  <modules>
    <module>platform-starter</module>
    <module>platform-test</module>
    <module>app-example</module>
    <module>cookbook</module>
    <module>demo</module>
    <module>verification/testbed</module>
    <module>verification/fault-harness</module>
    <module>verification/deploy-checks</module>
  </modules>

  <properties>
    <java.version>17</java.version>
    <archunit.version>1.5.1</archunit.version>
    <avro.version>1.12.2</avro.version>
    <!-- Flags that change which checks run on the source, before NullAway is turned on. -->
    <error-prone.checks/>
    <error-prone.version>2.42.0</error-prone.version>
    <kryo.version>5.7.1</kryo.version>
    <!-- That of kafka-clients, which needs it only at run time. -->
    <lz4.version>1.11.2</lz4.version>
    <nullaway.version>0.14.4</nullaway.version>
    <!-- NullAway's JSpecify mode checks generics too, but crashes the javac of JDK 17. -->
    <nullaway.jspecify>false</nullaway.jspecify>
    <protobuf.version>4.36.2</protobuf.version>
    <!-- Tests are short-lived, so they gain more from a quick start than from the optimizing compiler. -->
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g</argLine>
    <tests.excluded-tags>slow</tests.excluded-tags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.kedge</groupId>
        <artifactId>kedge-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.kedge</groupId>
        <artifactId>kedge-spring-boot-starter-test</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.kedge</groupId>
        <artifactId>kedge-testbed</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <!-- The published modules declare these three. The profiles "release" and "api" run the last two. -->
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <executions>
            <execution>
              <id>sources</id>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <configuration>
            <sourceFileExcludes>
              <sourceFileExclude>dev/kedge/internal/**</sourceFileExclude>
              <!-- Only their names are public, and their annotations name internal classes. -->
              <sourceFileExclude>**/*AutoConfiguration.java</sourceFileExclude>
            </sourceFileExcludes>
            <doclint>all,-missing</doclint>
            <failOnWarnings>true</failOnWarnings>
            <detectOfflineLinks>false</detectOfflineLinks>
            <quiet>true</quiet>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.github.siom79.japicmp</groupId>
          <artifactId>japicmp-maven-plugin</artifactId>
          <version>0.27.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <configuration>
            <excludedGroups>${tests.excluded-tags}</excludedGroups>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <palantirJavaFormat>
                <version>2.103.0</version>
              </palantirJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Adds the tests tagged "slow": those that start a broker of their own, a JVM or a browser, or run for long. -->
      <id>slow</id>
      <properties>
        <tests.excluded-tags/>
      </properties>
    </profile>
    <profile>
      <!-- The formatter and Error Prone on all code, and NullAway on the source. -->
      <id>lint</id>
      <properties>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
        <error-prone.flags>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/target/.* -XepOpt:NullAway:OnlyNullMarked=true</error-prone.flags>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>-Xlint:rawtypes,unchecked,deprecation</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${error-prone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>${nullaway.version}</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${error-prone.flags} ${error-prone.checks} -Xep:NullAway:ERROR -XepOpt:NullAway:JSpecifyMode=${nullaway.jspecify} -XepOpt:NullAway:CustomContractAnnotations=org.springframework.lang.Contract</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${error-prone.flags} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>release</id>
      <build>
        <pluginManagement>
          <plugins>
            <plugin>
              <artifactId>maven-javadoc-plugin</artifactId>
              <executions>
                <execution>
                  <id>javadoc</id>
                  <goals>
                    <goal>jar</goal>
                  </goals>
                </execution>
              </executions>
            </plugin>
          </plugins>
        </pluginManagement>
      </build>
    </profile>
    <profile>
      <!-- Fails on a change that breaks users of the last release. .ci/released builds that, and sets the property. -->
      <id>api</id>
      <activation>
        <property>
          <name>released.dir</name>
        </property>
      </activation>
      <build>
        <pluginManagement>
          <plugins>
            <plugin>
              <groupId>com.github.siom79.japicmp</groupId>
              <artifactId>japicmp-maven-plugin</artifactId>
              <configuration>
                <oldVersion>
                  <file>
                    <path>${released.dir}/${project.artifactId}.jar</path>
                  </file>
                </oldVersion>
                <parameter>
                  <excludes>
                    <exclude>dev.kedge.internal</exclude>
                  </excludes>
                  <!-- The released test kit extends internal classes that the starter may no longer have. -->
                  <ignoreMissingClassesByRegularExpressions>
                    <ignoreMissingClassesByRegularExpression>dev\.kedge\.internal\..*</ignoreMissingClassesByRegularExpression>
                  </ignoreMissingClassesByRegularExpressions>
                  <onlyModified>true</onlyModified>
                  <ignoreMissingOldVersion>false</ignoreMissingOldVersion>
                  <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                  <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
                </parameter>
              </configuration>
              <executions>
                <execution>
                  <!-- Interfaces that applications only call may gain methods. -->
                  <id>called</id>
                  <phase>package</phase>
                  <goals>
                    <goal>cmp</goal>
                  </goals>
                  <configuration>
                    <parameter>
                      <overrideCompatibilityChangeParameters>
                        <overrideCompatibilityChangeParameter>
                          <compatibilityChange>METHOD_ADDED_TO_INTERFACE</compatibilityChange>
                          <binaryCompatible>true</binaryCompatible>
                          <sourceCompatible>true</sourceCompatible>
                          <semanticVersionLevel>MINOR</semanticVersionLevel>
                        </overrideCompatibilityChangeParameter>
                        <overrideCompatibilityChangeParameter>
                          <!-- What japicmp calls a new attribute. AnnotationsTest sees that it has a default. -->
                          <compatibilityChange>METHOD_ABSTRACT_ADDED_TO_CLASS</compatibilityChange>
                          <binaryCompatible>true</binaryCompatible>
                          <sourceCompatible>true</sourceCompatible>
                          <semanticVersionLevel>MINOR</semanticVersionLevel>
                        </overrideCompatibilityChangeParameter>
                      </overrideCompatibilityChangeParameters>
                    </parameter>
                  </configuration>
                </execution>
                <execution>
                  <id>implemented</id>
                  <phase>package</phase>
                  <goals>
                    <goal>cmp</goal>
                  </goals>
                  <configuration>
                    <parameter>
                      <includes>
                        <include>dev.kedge.Source</include>
                        <include>dev.kedge.CustomGrouping</include>
                        <include>dev.kedge.ValueCodec</include>
                        <include>dev.kedge.autoconfigure.KryoCustomizer</include>
                      </includes>
                    </parameter>
                  </configuration>
                </execution>
              </executions>
            </plugin>
          </plugins>
        </pluginManagement>
      </build>
    </profile>
    <profile>
      <!-- The fault harness in place of the other tests: mvn -Pfaults -pl verification/fault-harness -am verify -->
      <id>faults</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <skipTests>true</skipTests>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- Only this profile downloads the peers: benchmarks/run -->
      <id>benchmarks</id>
      <modules>
        <module>benchmarks</module>
      </modules>
    </profile>
  </profiles>
</project>
