# Every name and figure in this folder is invented.
- kind: placement-boot-evidence
  schemaVersion: 1
  identity: demo/entities
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  warmth: lazy-resident
  outcome: succeeded
  bootSeconds: 7
  source: {uri: boots/entities-small}
- kind: placement-boot-evidence
  schemaVersion: 1
  identity: demo/ocr
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  warmth: lazy-resident
  outcome: succeeded
  bootSeconds: 26.5
  source: {uri: boots/ocr-small}
- kind: placement-boot-evidence
  schemaVersion: 1
  identity: demo/chat
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  warmth: cold-with-bound
  outcome: succeeded
  bootSeconds: 170
  placementWaitS: 6
  source: {uri: boots/chat-small}
- kind: placement-boot-evidence
  schemaVersion: 1
  identity: demo/chat
  cell: {machineProfile: large, gpuProduct: GPU-80G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  warmth: cold-with-bound
  outcome: succeeded
  bootSeconds: 150
  placementWaitS: 40
  source: {uri: boots/chat-large}
