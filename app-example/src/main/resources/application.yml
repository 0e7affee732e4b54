spring:
  application:
    name: shop
  datasource:
    # Without WRITE_DELAY=0, H2 confirms a commit before writing it. Spring closes the database, after the drain.
    url: jdbc:h2:file:${shop.data-dir:./data}/shop;WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE

kedge:
  state:
    # exactlyOnce needs tables that the first release did not make.
    upgrade-schema: true

management:
  endpoints:
    web:
      exposure:
        include: health, prometheus, topology
  endpoint:
    health:
      probes:
        enabled: true
      show-details: always
      group:
        liveness:
          show-details: always

logging:
  level:
    org.apache.kafka: warn
