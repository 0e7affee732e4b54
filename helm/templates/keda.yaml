{{- $autoscaling := .Values.autoscaling }}
{{- if eq $autoscaling.mode "keda" }}
{{- $fullname := include "kedge.fullname" . }}
{{- /* An upgrade with --reuse-values lacks the newer defaults. */}}
{{- $keda := merge (deepCopy $autoscaling.keda) (dict "topics" dict "metadata" dict) }}
{{- $tls := .Values.kafka.tls }}
{{- $sasl := .Values.kafka.sasl }}
{{- $credentials := list }}
{{- range list
      (dict "parameter" "username" "name" $sasl.existingSecret "key" $sasl.usernameKey)
      (dict "parameter" "password" "name" $sasl.existingSecret "key" $sasl.passwordKey)
      (dict "parameter" "ca" "name" $tls.caSecret "key" $tls.caKey)
      (dict "parameter" "cert" "name" $tls.clientSecret "key" "tls.crt")
      (dict "parameter" "key" "name" $tls.clientSecret "key" "tls.key") }}
{{- if and .name (not $keda.authenticationRef) }}
{{- $credentials = append $credentials . }}
{{- end }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "kedge.metadata" (dict "root" .) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ quote $fullname }}
  minReplicaCount: {{ int $autoscaling.minReplicas }}
  maxReplicaCount: {{ int $autoscaling.maxReplicas }}
  {{- with $autoscaling.behavior }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  triggers:
    {{- range $group := $keda.consumerGroups }}
    {{- /* A hop's topic has its group's name. */}}
    {{- range $topic := get $keda.topics $group | default (list (contains ".__hop." $group | ternary $group "")) }}
    {{- $metadata := dict "bootstrapServers" $.Values.kafka.bootstrapServers "consumerGroup" $group "topic" $topic }}
    {{- $_ := set $metadata "lagThreshold" (int64 $keda.lagThreshold) }}
    {{- /* With no topic, KEDA looks at every topic of the cluster until the group has a commit. None of that is lag. */}}
    {{- $_ := set $metadata "offsetResetPolicy" (empty $topic | ternary "latest" "earliest") }}
    {{- $_ := set $metadata "scaleToZeroOnInvalidOffset" (empty $topic) }}
    {{- /* More pods do nothing for a partition whose commit is stuck. */}}
    {{- $_ := set $metadata "excludePersistentLag" true }}
    {{- /* The oldest broker that Kafka 4's clients work with. KEDA's default is older still. */}}
    {{- $_ := set $metadata "version" "2.1.0" }}
    {{- /* KEDA refuses these two here if an authentication has them too. */}}
    {{- if not $keda.authenticationRef }}
    {{- $_ := set $metadata "tls" (ternary "enable" "disable" $tls.enabled) }}
    {{- $_ := set $metadata "sasl" (get (dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") $sasl.mechanism | default "none") }}
    {{- end }}
    - type: kafka
      metadata:
        {{- range $name, $value := mergeOverwrite $metadata $keda.metadata }}
        {{- with toString $value }}
        {{ $name }}: {{ quote . }}
        {{- end }}
        {{- end }}
      {{- if $keda.authenticationRef }}
      authenticationRef:
        {{- toYaml $keda.authenticationRef | nindent 8 }}
      {{- else if $credentials }}
      authenticationRef:
        name: {{ quote $fullname }}
      {{- end }}
    {{- end }}
    {{- end }}
{{- with $credentials }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "kedge.metadata" (dict "root" $) | nindent 2 }}
spec:
  secretTargetRef:
    {{- toYaml . | nindent 4 }}
{{- end }}
{{- end }}
