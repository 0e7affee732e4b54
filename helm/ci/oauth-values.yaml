# OAuth to Kafka, for the pods and for KEDA. The Secret kafka-oauth and the TriggerAuthentication of that name are yours.
distributed: true
kafka:
  bootstrapServers: kafka.kafka.svc:9093
  tls:
    enabled: true
config:
  spring.kafka.security.protocol: SASL_SSL
  spring.kafka.properties:
    sasl.mechanism: OAUTHBEARER
    sasl.login.callback.handler.class: org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler
    sasl.oauthbearer.token.endpoint.url: https://login.example.com/token
env:
  - name: SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG
    valueFrom: {secretKeyRef: {name: kafka-oauth, key: jaas}}
# Kafka's client calls no token endpoint that this system property does not list.
javaOptions: >-
  -XX:MaxRAMPercentage=65 -XX:+UseG1GC -XX:+ExitOnOutOfMemoryError
  -Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=https://login.example.com/token
autoscaling:
  mode: keda
  keda:
    consumerGroups: [shop.orders]
    topics:
      shop.orders: [orders]
    authenticationRef: {name: kafka-oauth}
    metadata: {sasl: oauthbearer, tls: enable}
