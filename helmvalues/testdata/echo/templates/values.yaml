apiVersion: v1
kind: ConfigMap
metadata:
  name: echo
data:
  values: {{ toJson .Values | quote }}
