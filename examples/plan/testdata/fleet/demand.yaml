# Every name and figure in this folder is invented.
kind: placement-demand
schemaVersion: 1
start: 2026-03-02T00:00:00Z
end: 2026-03-03T00:00:00Z
series:
  - identity: demo/embed
    operation: encode
    hours:
      - {start: "2026-03-02T07:00:00Z", requests: 20000}
      - {start: "2026-03-02T08:00:00Z", requests: 70000}
      - {start: "2026-03-02T09:00:00Z", requests: 130000}
      - {start: "2026-03-02T10:00:00Z", requests: 170000}
      - {start: "2026-03-02T11:00:00Z", requests: 150000}
      - {start: "2026-03-02T12:00:00Z", requests: 110000}
      - {start: "2026-03-02T13:00:00Z", requests: 120000}
      - {start: "2026-03-02T14:00:00Z", requests: 90000}
      - {start: "2026-03-02T15:00:00Z", requests: 60000}
      - {start: "2026-03-02T16:00:00Z", requests: 25000}
  - identity: demo/rerank
    operation: score
    hours:
      - {start: "2026-03-02T08:00:00Z", requests: 6000}
      - {start: "2026-03-02T09:00:00Z", requests: 15000}
      - {start: "2026-03-02T10:00:00Z", requests: 24000}
      - {start: "2026-03-02T11:00:00Z", requests: 21000}
      - {start: "2026-03-02T12:00:00Z", requests: 14000}
      - {start: "2026-03-02T13:00:00Z", requests: 16000}
      - {start: "2026-03-02T14:00:00Z", requests: 9000}
      - {start: "2026-03-02T15:00:00Z", requests: 4000}
  - identity: demo/entities
    operation: extract
    hours:
      - {start: "2026-03-02T02:00:00Z", requests: 9000}
      - {start: "2026-03-02T03:00:00Z", requests: 12000}
      - {start: "2026-03-02T04:00:00Z", requests: 3000}
  - identity: demo/ocr
    operation: extract
    hours:
      - {start: "2026-03-02T18:00:00Z", requests: 1500}
      - {start: "2026-03-02T19:00:00Z", requests: 2500}
      - {start: "2026-03-02T20:00:00Z", requests: 800}
  - identity: demo/chat
    operation: generate
    hours:
      - {start: "2026-03-02T13:00:00Z", requests: 300}
      - {start: "2026-03-02T14:00:00Z", requests: 900}
      - {start: "2026-03-02T15:00:00Z", requests: 500}
