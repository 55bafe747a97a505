# Every name and figure in this folder is invented.
kind: placement-plan
schemaVersion: 1
placement: home
lanes:
  - name: embed
    queuePool: embed
    bundle: default
    cell: {machineProfile: small, gpuProduct: GPU-24G}
    containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
    concurrency: 16
    maxContainers: 4
    envelope: {floorMin: 1, floorMax: 2}
  - name: rerank
    queuePool: rerank
    bundle: default
    cell: {machineProfile: small, gpuProduct: GPU-24G}
    containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
    concurrency: 16
    maxContainers: 4
    envelope: {floorMin: 1, floorMax: 2}
  - name: ocr
    queuePool: ocr
    bundle: default
    cell: {machineProfile: small, gpuProduct: GPU-24G}
    containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
    concurrency: 16
    maxContainers: 4
    envelope: {floorMin: 1, floorMax: 2}
identities:
  - {identity: demo/embed, lane: embed, warmth: pinned}
  - {identity: demo/rerank, lane: rerank, warmth: pinned}
  - {identity: demo/ocr, lane: ocr, warmth: pinned}
