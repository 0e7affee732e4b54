{{/* Mistakes that the schema cannot explain. */}}
{{- define "kedge.refuseMistakes" -}}
{{- $autoscaling := .Values.autoscaling }}
{{- $kafka := .Values.kafka }}

{{- if not .Values.distributed }}
  {{- $reason := "Without it each pod groups keys on its own, which splits totals and breaks order." }}
  {{- if gt (int .Values.replicaCount) 1 }}
    {{- fail (printf "replicaCount is %d, which needs distributed: true. %s" (int .Values.replicaCount) $reason) }}
  {{- end }}
  {{- if ne $autoscaling.mode "none" }}
    {{- fail (printf "autoscaling.mode is %s, which needs distributed: true. %s" $autoscaling.mode $reason) }}
  {{- end }}
{{- end }}
{{- if gt (int $autoscaling.minReplicas) (int $autoscaling.maxReplicas) }}
  {{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas." }}
{{- end }}
{{- if and (eq $autoscaling.mode "keda") (not (and $autoscaling.keda.consumerGroups $kafka.bootstrapServers)) }}
  {{- fail "KEDA reads lag from the brokers, so it needs autoscaling.keda.consumerGroups and kafka.bootstrapServers." }}
{{- end }}
{{- range $group, $topics := $autoscaling.keda.topics }}
  {{- if not (has $group $autoscaling.keda.consumerGroups) }}
    {{- fail (printf "autoscaling.keda.topics names %s, which is not in autoscaling.keda.consumerGroups." $group) }}
  {{- end }}
{{- end }}
{{- if and (eq $autoscaling.mode "hpa") (not (or ((.Values.resources).requests).cpu ((.Values.resources).limits).cpu)) }}
  {{- fail "The HPA's target is a share of resources.requests.cpu, which is not set." }}
{{- end }}

{{- if eq (int .Values.containerPorts.http) (int .Values.containerPorts.management) }}
  {{- fail "containerPorts.management equals containerPorts.http, so the Service would expose Actuator." }}
{{- end }}
{{- if ne (empty $kafka.sasl.mechanism) (empty $kafka.sasl.existingSecret) }}
  {{- fail "Set both kafka.sasl.mechanism and kafka.sasl.existingSecret, or neither." }}
{{- end }}
{{- if and (or $kafka.tls.caSecret $kafka.tls.clientSecret) (not $kafka.tls.enabled) }}
  {{- fail "kafka.tls names a Secret, but kafka.tls.enabled is false." }}
{{- end }}

{{- $pinned := dict }}
{{- range $property, $setting := include "kedge.pinnedProperties" . | fromYaml }}
  {{- $_ := set $pinned (include "kedge.relaxed" $property) $setting.from }}
{{- end }}
{{- $_ := set $pinned "javatooloptions" "javaOptions" }}
{{- $_ := set $pinned "springconfigadditionallocation" "spring.config.import in config" }}
{{- range $variable := .Values.env }}
  {{- with get $pinned (include "kedge.relaxed" $variable.name) }}
    {{- fail (printf "The chart sets %s. Take it out of env and use %s." $variable.name .) }}
  {{- end }}
{{- end }}
{{- include "kedge.refuseProperties" (dict "path" "config" "value" .Values.config "pinned" $pinned) }}
{{- include "kedge.refuseProperties" (dict "path" "database.url" "value" .Values.database.url "pinned" dict) }}
{{- end }}

{{/* One spelling for all the names that Spring takes for a property. */}}
{{- define "kedge.relaxed" -}}
{{ regexReplaceAll "[^a-z0-9]" (lower .) "" }}
{{- end }}

{{/* Walks a tree of properties, and refuses one that the chart sets itself or that looks like a secret. */}}
{{- define "kedge.refuseProperties" -}}
{{- if or (kindIs "map" .value) (kindIs "slice" .value) }}
  {{- range $key, $value := .value }}
    {{- include "kedge.refuseProperties" (dict "path" (printf "%s.%v" $.path $key) "value" $value "pinned" $.pinned) }}
  {{- end }}
{{- else if .value | kindIs "invalid" | not }}
  {{- $name := include "kedge.relaxed" (trimPrefix "config." .path) }}
  {{- with get .pinned $name }}
    {{- fail (printf "The chart overrides %s. Use %s." $.path .) }}
  {{- end }}
  {{- $text := toString .value }}
  {{- $secretName := regexMatch "(password|secret|secretkey|apikey|token)$" $name }}
  {{- $literal := not (or (kindIs "bool" .value) (regexMatch `^(\$\{[^}:]+\})?$` $text)) }}
  {{- $secretInside := regexMatch `(?i)(password|secret)\s*=\s*["']?[^$"'&;\s]|://[^/@:\s]*:[^$/@\s][^/@\s]*@|PRIVATE KEY-----` $text }}
  {{- if or (and $secretName $literal) $secretInside }}
    {{- fail (printf "%s looks like a secret, and would be stored in a ConfigMap. Use an existingSecret, or write ${NAME} and set NAME in env from a Secret." .path) }}
  {{- end }}
{{- end }}
{{- end }}
