# Stand-ins for the Prometheus Operator's and KEDA's resource definitions, with only the fields that the chart uses.
# The API server refuses any other field. After adding one, run .ci/deploy once with KEDGE_CRDS set to the real definitions.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: ServiceMonitor, plural: servicemonitors}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [selector, endpoints]
              properties:
                selector:
                  type: object
                  properties:
                    matchLabels: {type: object, additionalProperties: {type: string}}
                endpoints:
                  type: array
                  items:
                    type: object
                    properties:
                      port: {type: string}
                      path: {type: string}
                      interval: {type: string, pattern: '^[0-9]+[smh]$'}
                      relabelings:
                        type: array
                        items:
                          type: object
                          properties:
                            action: {type: string, enum: [replace]}
                            targetLabel: {type: string}
                            replacement: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: prometheusrules.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: PrometheusRule, plural: prometheusrules}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                groups:
                  type: array
                  maxItems: 1
                  items:
                    type: object
                    required: [name, rules]
                    properties:
                      name: {type: string, minLength: 1}
                      rules:
                        type: array
                        items:
                          type: object
                          required: [alert, expr]
                          properties:
                            alert: {type: string}
                            expr: {type: string}
                            for: {type: string, pattern: '^[0-9]+[smh]$'}
                            labels: {type: object, additionalProperties: {type: string}}
                            annotations: {type: object, additionalProperties: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledObject, plural: scaledobjects}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [scaleTargetRef, minReplicaCount, maxReplicaCount, triggers]
              x-kubernetes-validations:
                - rule: self.minReplicaCount <= self.maxReplicaCount
              properties:
                scaleTargetRef: &reference
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, minLength: 1}
                minReplicaCount: {type: integer, minimum: 0}
                maxReplicaCount: {type: integer, minimum: 1}
                advanced:
                  type: object
                  properties:
                    horizontalPodAutoscalerConfig:
                      type: object
                      properties:
                        behavior:
                          type: object
                          properties:
                            scaleDown:
                              type: object
                              properties:
                                stabilizationWindowSeconds: {type: integer}
                                policies:
                                  type: array
                                  items:
                                    type: object
                                    required: [type, value, periodSeconds]
                                    properties:
                                      type: {type: string, enum: [Pods, Percent]}
                                      value: {type: integer}
                                      periodSeconds: {type: integer}
                triggers:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    required: [type, metadata]
                    properties:
                      type: {type: string, enum: [kafka]}
                      metadata: {type: object, additionalProperties: {type: string}}
                      authenticationRef: *reference
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: triggerauthentications.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: TriggerAuthentication, plural: triggerauthentications}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                secretTargetRef:
                  type: array
                  items:
                    type: object
                    required: [parameter, name, key]
                    properties:
                      parameter: {type: string}
                      name: {type: string}
                      key: {type: string}
