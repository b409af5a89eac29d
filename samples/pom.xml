<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.belay</groupId>
    <artifactId>belay-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>belay-samples</artifactId>
  <name>Belay samples</name>
  <description>The support agent, its payment service, the order agent, and single-topic examples.</description>

  <properties>
    <module.name>dev.belay.samples</module.name>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <demo.main>support.Main</demo.main>
    <demo.excluded>**/ConsoleDemo.java</demo.excluded>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.belay</groupId>
      <artifactId>belay-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.belay</groupId>
      <artifactId>belay-processor</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.belay</groupId>
      <artifactId>belay-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-open-ai</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-anthropic</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-ollama</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>${demo.excluded}</exclude>
          </excludes>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>dev.belay</groupId>
              <artifactId>belay-processor</artifactId>
              <version>${project.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Off only in the plain demo, which should not wait for a web server to download. -->
    <profile>
      <id>console</id>
      <activation>
        <activeByDefault>true</activeByDefault>
        <property>
          <name>console</name>
        </property>
      </activation>
      <properties>
        <demo.main>support.ConsoleDemo</demo.main>
        <demo.excluded>none</demo.excluded>
      </properties>
      <dependencies>
        <dependency>
          <groupId>dev.belay</groupId>
          <artifactId>belay-console</artifactId>
          <optional>true</optional>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>orders</id>
      <activation>
        <property>
          <name>orders</name>
        </property>
      </activation>
      <properties>
        <demo.main>orders.OrderStory</demo.main>
      </properties>
    </profile>
    <profile>
      <id>demo</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>java</goal>
                </goals>
                <configuration>
                  <mainClass>dev.belay.samples.${demo.main}</mainClass>
                  <arguments>
                    <argument>${project.build.directory}</argument>
                  </arguments>
                  <!-- The JDK's HTTP client has no way to end its threads before Java 21. -->
                  <cleanupDaemonThreads>false</cleanupDaemonThreads>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
