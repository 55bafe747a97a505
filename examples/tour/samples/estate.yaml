# Every figure here is invented.
kind: placement-service-levels
schemaVersion: 1
identities:
  - {identity: acme/embed, comeAliveP95S: 0, warmP99Ms: 200}
  - {identity: acme/legal, comeAliveP95S: 30, warmP99Ms: 200}
  - {identity: acme/ocr, comeAliveP95S: 300, warmP99Ms: 900}
---
kind: placement-price-list
schemaVersion: 1
currency: USD
machineProfiles:
  - {name: l4, gpuProduct: L4, acceleratorPerHour: 0.7, corePerHour: 0, memoryGiBPerHour: 0, gpuMemoryMiB: 24576}
placements: [{name: north, regionMultiplier: 1}]
---
kind: placement-parameters
schemaVersion: 1
bufferContainers: 1
---
kind: placement-demand
schemaVersion: 1
start: 2026-03-01T00:00:00Z
end: 2026-03-02T00:00:00Z
series:
  - {identity: acme/embed, operation: encode, hours: [{start: "2026-03-01T09:00:00Z", requests: 90000}]}
  - {identity: acme/ocr, operation: encode, hours: [{start: "2026-03-01T14:00:00Z", requests: 500}]}
---
- &receipt
  kind: placement-receipt
  schemaVersion: 1
  identity: acme/embed
  cell: &cell {machineProfile: l4, gpuProduct: L4}
  containerShape: &shape {gpuCount: 1, cpuCores: 4, memoryMiB: 16384}
  concurrency: 8
  requestShape: {operation: encode, itemsPerRequest: 1}
  throughput: {requestsPerSecond: 50}
  latency: {p99Ms: 120}
  footprintMiB: 2000
  workingMemoryMiB: 1000
  source: &source {uri: invented}
- {<<: *receipt, identity: acme/legal}
- {<<: *receipt, identity: acme/ocr, footprintMiB: 18000}
- &boot
  kind: placement-boot-evidence
  schemaVersion: 1
  identity: acme/legal
  cell: *cell
  containerShape: *shape
  warmth: lazy-resident
  outcome: succeeded
  bootSeconds: 9
  source: *source
- {<<: *boot, identity: acme/ocr, warmth: cold-with-bound, bootSeconds: 140}
