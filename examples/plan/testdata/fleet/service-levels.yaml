# Every name and figure in this folder is invented.
kind: placement-service-levels
schemaVersion: 1
tiers:
  - {name: live, comeAliveP95S: 0, warmP99Ms: 200}
  - {name: patient, comeAliveP95S: 20, warmP99Ms: 400}
identities:
  - {identity: demo/embed, tier: live}
  - {identity: demo/rerank, tier: live}
  - {identity: demo/entities, tier: patient}
  - {identity: demo/ocr, tier: patient}
  - {identity: demo/speech, tier: patient}
  - {identity: demo/chat, comeAliveP95S: 300, ttftP99Ms: 900, itlP99Ms: 60}
