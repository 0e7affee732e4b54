# The defaults run the example shop. docs/deployment.md explains how the parts fit together.

image:
  repository: kedge-example
  # Empty: the chart's appVersion.
  tag: ""
  # sha256:...; used in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The name of the objects. Empty: the release's name.
fullnameOverride: ""

# Sets kedge.distributed. More than one replica, and autoscaling, need it.
distributed: false
# Ignored while autoscaling.
replicaCount: 1
# Sets kedge.shutdown-timeout. Spring's limit and the pod's grace period follow from it.
shutdownTimeoutSeconds: 20

kafka:
  # host:port, separated by commas. Empty: the application's own setting.
  bootstrapServers: kafka:9092
  tls:
    enabled: false
    # A Secret with the brokers' CA as PEM. Empty: the JVM's trust store.
    caSecret: ""
    caKey: ca.crt
    # For mutual TLS: a Secret with tls.crt and tls.key as PEM.
    clientSecret: ""
  sasl:
    # PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512. Empty: no SASL.
    # docs/kafka-reference.md lists the login's ACLs. With exactlyOnce, as in the example, they include transactional ids.
    mechanism: ""
    existingSecret: ""
    usernameKey: username
    passwordKey: password

database:
  # Without credentials. Empty: the application's own setting.
  url: jdbc:postgresql://postgres:5432/shop
  existingSecret: ""
  usernameKey: username
  passwordKey: password

# Any Spring properties, nested or dotted. They go into a ConfigMap, so write a secret as ${NAME} and set NAME in env.
config: {}
# As in a container's spec.
env: []
envFrom: []

# Sets JAVA_TOOL_OPTIONS. The heap is a share of the memory limit. Left alone, a JVM this small picks the serial collector.
javaOptions: -XX:MaxRAMPercentage=65 -XX:+UseG1GC -XX:+ExitOnOutOfMemoryError
# No CPU limit: throttling stalls every task at once.
resources:
  requests:
    cpu: "1"
    memory: 1Gi
  limits:
    memory: 1Gi

containerPorts:
  http: 8080
  # Actuator. The application's Service does not expose it.
  management: 8081

service:
  type: ClusterIP
  port: 80
  annotations: {}

serviceAccount:
  create: true
  # Empty: named like the other objects, or "default" if none is created.
  name: ""
  annotations: {}
  automountToken: false

startupProbe:
  httpGet:
    path: /actuator/health/liveness
    port: management
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 150
livenessProbe:
  httpGet:
    path: /actuator/health/liveness
    port: management
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 3
readinessProbe:
  httpGet:
    path: /actuator/health/readiness
    port: management
  periodSeconds: 5
  timeoutSeconds: 5
  failureThreshold: 2

podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# /tmp is already writable.
volumes: []
volumeMounts: []

priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# A constraint with no labelSelector gets this release's.
topologySpreadConstraints:
  - topologyKey: topology.kubernetes.io/zone
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway

# Only with distributed: true. A single pod has nothing to keep available.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

autoscaling:
  # none, hpa (on CPU) or keda (on consumer lag).
  mode: none
  minReplicas: 2
  # Replicas beyond the number of partitions have nothing to read.
  maxReplicas: 6
  # An HPA's behavior, in both modes. Slow to shrink, because each change moves partitions.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - type: Pods
          value: 1
          periodSeconds: 120
  hpa:
    targetCPUUtilizationPercentage: 70
  keda:
    # A spout's group is <kedge.name>.<spout> unless it sets groupId; a hop's is <kedge.name>.__hop.<bolt>.
    consumerGroups: []
    # The topics of each spout's group, as in: shop.orders: [orders]. Without them, lag counts from the group's first commit.
    topics: {}
    # Uncommitted records per replica.
    lagThreshold: 10000
    # A TriggerAuthentication of your own, as in {name: kafka-oauth}, in place of the TLS and SASL settings under kafka.
    authenticationRef: {}
    # More metadata for every trigger, as in {sasl: oauthbearer, tls: enable}. It wins over the chart's.
    metadata: {}

networkPolicy:
  enabled: false
  # Who may reach each port, as NetworkPolicy peers. Empty: nobody. Probes are not affected.
  httpFrom:
    - podSelector: {}
  managementFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  # NetworkPolicy egress rules, to which DNS is added. Empty: egress is not restricted.
  egress: []

# These two need the Prometheus Operator. Their labels must match what your Prometheus selects.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
  path: /actuator/prometheus
prometheusRule:
  enabled: false
  labels: {}
  # Where your team reads docs/runbook.md. If set, each alert gets a runbook_url.
  runbookUrl: ""
  # Changes by alert name, as in: KedgeLagGrowing: {enabled: true, threshold: 50000, for: 30m, labels: {severity: critical}}
  alerts: {}

# A ConfigMap for Grafana's sidecar. The dashboards serve every Kedge application, so enable this in one release only.
dashboards:
  enabled: false
  # Empty: the release's.
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}
