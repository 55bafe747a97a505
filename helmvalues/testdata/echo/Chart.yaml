apiVersion: v2
name: echo
description: Prints the values that Helm gives it, in place of sie-cluster.
version: 0.1.0
