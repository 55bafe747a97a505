# An invented plan: two pinned lanes on one profile, and a cold one.
kind: placement-plan
schemaVersion: 1
placement: north
lanes:
  - name: embed
    queuePool: embed
    bundle: default
    cell: {machineProfile: l4, gpuProduct: NVIDIA-L4}
    containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
    concurrency: 16
    maxContainers: 4
    envelope: {floorMin: 1, floorMax: 3}
  - name: rerank
    queuePool: rerank
    bundle: default
    cell: {machineProfile: l4, gpuProduct: NVIDIA-L4}
    containerShape: {gpuCount: 1, cpuCores: 2.5, memoryMiB: 8192}
    concurrency: 8
    maxContainers: 4
    envelope: {floorMin: 1, floorMax: 2}
  - name: chat
    queuePool: default
    bundle: sglang
    cell: {machineProfile: a100-80gb, gpuProduct: NVIDIA-A100-SXM4-80GB}
    containerShape: {gpuCount: 1, cpuCores: 8, memoryMiB: 65536}
    concurrency: 32
    maxContainers: 3
    envelope: {floorMin: 0, floorMax: 2}
identities:
  - {identity: acme/embed, lane: embed, warmth: pinned}
  - {identity: acme/embed-legal, lane: embed, warmth: lazy-resident}
  - {identity: acme/rerank, lane: rerank, warmth: pinned}
  - {identity: acme/chat, lane: chat, warmth: cold-with-bound}
