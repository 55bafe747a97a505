# Every name and figure in this folder is invented.
kind: placement-price-list
schemaVersion: 1
currency: USD
machineProfiles:
  - {name: small, gpuProduct: GPU-24G, gpuMemoryMiB: 24576, acceleratorPerHour: 0.6, corePerHour: 0.03, memoryGiBPerHour: 0.005}
  - {name: large, gpuProduct: GPU-80G, gpuMemoryMiB: 81920, acceleratorPerHour: 2.8, corePerHour: 0.03, memoryGiBPerHour: 0.005}
placements:
  - {name: home, regionMultiplier: 1}
