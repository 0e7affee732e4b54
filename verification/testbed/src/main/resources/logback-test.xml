<!-- Without a configuration Logback logs at DEBUG, which makes a broker slow and buries a test's own output. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{24} - %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="kafka" level="WARN"/>
  <logger name="state.change.logger" level="WARN"/>
  <logger name="org.apache.kafka" level="WARN"/>
  <root level="INFO">
    <appender-ref ref="console"/>
  </root>
</configuration>
