apiVersion: v2
name: placement-applier
description: Tunes the floors of a sie-cluster release within the envelopes of its plan.
type: application
version: 0.1.0
appVersion: 0.1.0
