# Every name and figure in this folder is invented.
- kind: placement-receipt
  schemaVersion: 1
  identity: demo/embed
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 16
  requestShape: {operation: encode, itemsPerRequest: 1}
  throughput: {requestsPerSecond: 60}
  latency: {p99Ms: 120}
  footprintMiB: 2400
  workingMemoryMiB: 900
  source: {uri: tests/embed-small}
- kind: placement-receipt
  schemaVersion: 1
  identity: demo/embed
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 16
  coResidents: [demo/rerank]
  requestShape: {operation: encode, itemsPerRequest: 1}
  throughput: {requestsPerSecond: 52}
  latency: {p99Ms: 150}
  footprintMiB: 2400
  workingMemoryMiB: 900
  source: {uri: tests/embed-small-beside-rerank}
- kind: placement-receipt
  schemaVersion: 1
  identity: demo/rerank
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 16
  requestShape: {operation: score, itemsPerRequest: 1}
  throughput: {requestsPerSecond: 25}
  latency: {p99Ms: 140}
  footprintMiB: 3100
  workingMemoryMiB: 1200
  source: {uri: tests/rerank-small}
- kind: placement-receipt
  schemaVersion: 1
  identity: demo/rerank
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 16
  coResidents: [demo/embed]
  requestShape: {operation: score, itemsPerRequest: 1}
  throughput: {requestsPerSecond: 21}
  latency: {p99Ms: 175}
  footprintMiB: 3100
  workingMemoryMiB: 1200
  source: {uri: tests/rerank-small-beside-embed}
- kind: placement-receipt
  schemaVersion: 1
  identity: demo/entities
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 16
  requestShape: {operation: extract, itemsPerRequest: 1}
  throughput: {requestsPerSecond: 18}
  latency: {p99Ms: 260}
  footprintMiB: 4200
  workingMemoryMiB: 1000
  source: {uri: tests/entities-small}
- kind: placement-receipt
  schemaVersion: 1
  identity: demo/ocr
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 16
  requestShape: {operation: extract, itemsPerRequest: 1}
  throughput: {requestsPerSecond: 4}
  latency: {p99Ms: 350}
  footprintMiB: 9000
  workingMemoryMiB: 2500
  source: {uri: tests/ocr-small}
- kind: placement-receipt
  schemaVersion: 1
  identity: demo/chat
  cell: {machineProfile: small, gpuProduct: GPU-24G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 16
  requestShape: {operation: generate, itemsPerRequest: 1, outputTokens: 200}
  throughput: {requestsPerSecond: 0.8}
  ttft: {p99Ms: 1400}
  itl: {p99Ms: 55}
  footprintMiB: 16000
  workingMemoryMiB: 3000
  source: {uri: tests/chat-small}
- kind: placement-receipt
  schemaVersion: 1
  identity: demo/chat
  cell: {machineProfile: large, gpuProduct: GPU-80G}
  containerShape: {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 16
  requestShape: {operation: generate, itemsPerRequest: 1, outputTokens: 200}
  throughput: {requestsPerSecond: 3.5}
  ttft: {p99Ms: 420}
  itl: {p99Ms: 22}
  footprintMiB: 16000
  workingMemoryMiB: 9000
  source: {uri: tests/chat-large}
