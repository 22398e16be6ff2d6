apiVersion: v2
name: subcool
description: Fault detection and diagnosis for fleets of air conditioners, VRF systems and chillers
type: application
version: 0.2.0
appVersion: 0.2.0
# Fleet jobs use a backoff limit for each index.
kubeVersion: ">=1.29.0-0"
