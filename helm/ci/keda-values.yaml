# Scaled on consumer lag. KEDA connects from its own namespace, so the brokers' names include theirs.
distributed: true
kafka:
  bootstrapServers: kafka.kafka.svc:9093
  tls:
    enabled: true
    caSecret: kafka-ca
  sasl:
    mechanism: SCRAM-SHA-512
    existingSecret: kafka-login
database:
  existingSecret: shop-database
autoscaling:
  mode: keda
  maxReplicas: 12
  keda:
    consumerGroups: [shop.orders, shop.refunds, shop.__hop.gmv]
    topics:
      shop.orders: [orders]
