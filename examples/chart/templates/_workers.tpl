{{/*
Checks the workers of sie-cluster. It takes the state, and sets there "lanes", the
floors of each lane ("" without an envelope), and "fallback".
*/}}
{{- define "applier.workers" -}}
  {{- $state := . }}{{ $values := .values }}{{ $lanes := dict }}
  {{- include "applier.kinds" (list $values "" (dict
      "autoscaling.enabled" "bool" "autoscaling.fallbackReplicas" "count" "keda.install" "bool"
      "kube-prometheus-stack.install" "bool" "workers.common.queuePool" "string" "workers.pools" "map")) }}
  {{- $fallback := ($values.autoscaling).fallbackReplicas }}
  {{- $_ := set $state "fallback" (ternary 2 (int $fallback) (kindIs "invalid" $fallback)) }}

  {{- range $key, $group := ($values.workers).pools }}
    {{- $path := printf "workers.pools.%s" $key }}
    {{- include "applier.kinds" (list $group $path (dict "enabled" "bool" "machineProfile" "string" "queuePool" "string")) }}
    {{- if ($group).enabled }}
      {{- include "applier.key" (list $key $path) }}
      {{- $profile := include "applier.token" (list (default $key $group.machineProfile) (print $path ".machineProfile")) }}
      {{- $pool := include "applier.token" (list (coalesce $group.queuePool (($values.workers).common).queuePool "default") (print $path ".queuePool")) }}
      {{- if eq $pool "_default" }}{{ fail (print $path ".queuePool: the chart reserves the pool _default; choose another name") }}{{ end }}
      {{- include "applier.kind" (list $group.bundles "map" (print $path ".bundles")) }}

      {{- range $bundle, $entry := $group.bundles }}
        {{- $path := printf "%s.bundles.%s" $path $bundle }}
        {{- include "applier.kinds" (list $entry $path (dict "enabled" "bool")) }}
        {{- if and (kindIs "map" $entry) (ne (toString $entry.enabled) "false") }}
          {{- include "applier.key" (list $bundle $path) }}
          {{- $lane := printf "%s|%s|%s" $pool $profile $bundle }}
          {{- if hasKey $lanes $lane }}{{ fail (printf "%s: another entry is on the lane %s; disable one, or give it another queuePool" $path $lane) }}{{ end }}
          {{- $_ := set $lanes $lane (include "applier.envelope" (list $state $entry $path)) }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}

  {{- $limit := 192 }}
  {{- if or ($values.keda).install (index $values "kube-prometheus-stack").install }}{{ $limit = 96 }}{{ end }}
  {{- if gt (len $lanes) $limit }}
    {{- fail (printf "workers.pools: the release would have %d lanes, and sie-cluster takes %d; split the fleet over releases" (len $lanes) $limit) }}
  {{- end }}
  {{- $_ := set $state "lanes" $lanes }}
{{- end }}

{{/* state, bundle entry, path: prints "floorMin to floorMax", if there is an envelope. */}}
{{- define "applier.envelope" -}}
  {{- $state := index . 0 }}{{ $entry := index . 1 }}{{ $path := index . 2 }}
  {{- if not (kindIs "invalid" $entry.envelope) }}
    {{- include "applier.kinds" (list $entry $path (dict "envelope.floorMin" "count" "envelope.floorMax" "count" "minReplicas" "count" "maxReplicas" "count")) }}
    {{- range $key, $value := omit $entry.envelope "floorMin" "floorMax" }}
      {{- if not (kindIs "invalid" $value) }}{{ fail (printf "%s.envelope: unknown field %q; keep only floorMin and floorMax" $path $key) }}{{ end }}
    {{- end }}
    {{- range list $entry.envelope.floorMin $entry.envelope.floorMax $entry.maxReplicas }}
      {{- if kindIs "invalid" . }}{{ fail (print $path ": a lane with an envelope needs floorMin, floorMax and maxReplicas; add the one missing") }}{{ end }}
    {{- end }}
    {{- $min := int $entry.envelope.floorMin }}{{ $max := int $entry.envelope.floorMax }}
    {{- if or (ne $min (int $entry.minReplicas)) (lt $max $min) (gt $max (int $entry.maxReplicas)) }}
      {{- fail (print $path ".envelope: the floors do not fit the lane; make floorMin equal minReplicas, and keep floorMax from there to maxReplicas") }}
    {{- end }}
    {{- $awake := min $entry.maxReplicas $state.fallback | int }}
    {{- if and (ne (toString ($state.values.autoscaling).enabled) "false") (eq $min 0) (gt $max 0) (lt $max $awake) }}
      {{- fail (printf "%s.envelope.floorMax: this lane wakes with %d containers; use 0 or at least that" $path $awake) }}
    {{- end }}
    {{- $min }} to {{ $max }}
  {{- end }}
{{- end }}
