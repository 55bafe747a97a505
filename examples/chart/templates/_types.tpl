{{/* Checks of single values. Each takes a list, and fails or prints its result. Null counts as absent. */}}

{{/* value, kind, path. A count is a whole number that fits an int32. */}}
{{- define "applier.kind" -}}
  {{- $value := index . 0 }}{{ $kind := index . 1 }}{{ $path := index . 2 }}
  {{- $isNumber := has (kindOf $value) (list "float64" "int64" "int") }}
  {{- if kindIs "invalid" $value }}
  {{- else if has $kind (list "count" "number") }}
    {{- if not $isNumber }}{{ fail (printf "%s: expected a number; write one without quotes" $path) }}{{ end }}
    {{- $number := float64 $value }}
    {{- if and (eq $kind "count") (or (ne $number (floor $number)) (lt $number 0.0) (gt $number 2147483647.0)) }}
      {{- fail (printf "%s: the number is not whole or is out of range; use 0 to 2147483647" $path) }}
    {{- end }}
  {{- else if not (kindIs $kind $value) }}
    {{- fail (printf "%s: the value has the wrong type; write %s" $path (get (dict "map" "a map" "slice" "a list" "string" "text in quotes" "bool" "true or false without quotes") $kind)) }}
  {{- end }}
{{- end }}

{{/* map, path, the kinds below it by their dotted paths. */}}
{{- define "applier.kinds" -}}
  {{- $top := index . 0 }}{{ $topPath := index . 1 }}
  {{- range $keys, $kind := index . 2 }}
    {{- $value := $top }}{{ $path := $topPath }}
    {{- range splitList "." $keys }}
      {{- include "applier.kind" (list $value "map" $path) }}
      {{- $value = index (default dict $value) . }}{{ $path = printf "%s.%s" $path . | trimPrefix "." }}
    {{- end }}
    {{- include "applier.kind" (list $value $kind $path) }}
  {{- end }}
{{- end }}

{{/* text, pattern, path, remedy. The text is not shown, in case it is a token. */}}
{{- define "applier.match" -}}
  {{- $text := index . 0 }}
  {{- if and (kindIs "string" $text) (not (regexMatch (index . 1) $text)) }}
    {{- fail (printf "%s: the value is not valid; %s" (index . 2) (index . 3)) }}
  {{- end }}
{{- end }}

{{/* text, path: prints a part of a chart lane. */}}
{{- define "applier.token" -}}
  {{- $token := trim (index . 0) }}
  {{- include "applier.match" (list $token "^[A-Za-z0-9_-]{1,63}$" (index . 1) "use 1 to 63 letters, digits, hyphens and underscores") }}
  {{- lower $token }}
{{- end }}

{{/* text, path. */}}
{{- define "applier.key" -}}
  {{- include "applier.match" (list (index . 0) "^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$" (index . 1) "use up to 63 lower-case letters, digits and inner hyphens") }}
{{- end }}

{{/* text, path: prints the trimmed name of a Secret, or nothing. */}}
{{- define "applier.secretName" -}}
  {{- include "applier.kind" (list (index . 0) "string" (index . 1)) }}
  {{- $name := index . 0 | default "" | trim }}
  {{- $label := "[a-z0-9]([-a-z0-9]*[a-z0-9])?" }}
  {{- if and $name (or (gt (len $name) 253) (not (regexMatch (printf "^%s(\\.%s)*$" $label $label) $name))) }}
    {{- fail (printf "%s: this is not the name of a Secret; use lower-case letters, digits, hyphens and dots" (index . 1)) }}
  {{- end }}
  {{- $name }}
{{- end }}

{{/* name, key, path: prints "name/key", which is "/" if the name is absent. */}}
{{- define "applier.secretKey" -}}
  {{- $path := index . 2 }}{{ $key := "" }}
  {{- $name := include "applier.secretName" (list (index . 0) $path) }}
  {{- if $name }}
    {{- include "applier.kind" (list (index . 1) "string" $path) }}
    {{- $key = index . 1 | default "" | trim }}
    {{- if or (not (regexMatch "^[-._a-zA-Z0-9]{0,253}$" $key)) (eq $key ".") (hasPrefix ".." $key) }}
      {{- fail (printf "%s: this is not the key of a Secret; use letters, digits, hyphens, underscores and dots" $path) }}
    {{- end }}
  {{- end }}
  {{- $name }}/{{ $key }}
{{- end }}
