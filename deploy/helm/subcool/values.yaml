# Four values have no default: image.repository, store.url, auth.existingSecret and tls.existingSecret.

# The start of every object's name, at most 30 characters. Default: the release's name, with "-subcool" if it lacks it.
name: ""

image:
  # Where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # Default: the chart's appVersion. A digest, as in "0.1.0@sha256:...", pins it.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

store:
  # An s3://, gs:// or az:// URL. Pods share no disk, so a path will not do.
  url: ""
  # A Secret whose keys become environment variables, such as AWS_ACCESS_KEY_ID. Leave it out with workload identity.
  existingSecret: ""
  # Settings that are no secret, such as AWS_REGION or AWS_ENDPOINT.
  env: {}

auth:
  # A Secret with the key `write-tokens` and, if `readTokens` is set, `read-tokens`: one token on each line. The gateway
  # calls the services with the first write token. It may be left out under mutual TLS.
  existingSecret: ""
  readTokens: false

tls:
  # Turn this off only where the network encrypts for you, as a service mesh does.
  enabled: true
  # A Secret with `tls.crt`, `tls.key` and `ca.crt`, as cert-manager writes it, for the name *.NAMESPACE.svc.
  existingSecret: ""
  # Every caller needs a certificate that `ca.crt` signed. The pods' own must then allow client authentication too.
  mutual: false

# Runs the five services inside the gateway's pods.
allInOne: false

# What each role gets, unless `roles` says otherwise.
defaults:
  replicas: 2
  # A server runs as many computations at once as its CPU limit has cores.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {cpu: "2", memory: 4Gi}
  # The rows that a pod's open jobs may hold together. Keep it near an eighth of the memory limit.
  maxJobMiB: 512
  # Needs a metrics server. `replicas` is then the least number.
  autoscaling:
    enabled: false
    maxReplicas: 8
    targetCPUUtilizationPercentage: 70
  maxUnavailable: 1
  # How long open calls may go on in a pod that is stopping.
  drainSeconds: 50
  # More options for `subcool serve`, such as --max-calls=256.
  args: []
  nodeSelector: {}
  tolerations: []
  affinity: {}

roles:
  gateway: {}
  features: {}
  evidence-fusion: {}
  diagnosis: {}
  augmentation: {replicas: 1}
  embedding: {replicas: 1}

# Batch runs by name. One with a `schedule` is a CronJob, and one with a `runId` is a Job that runs once.
fleets: {}
#  nightly:
#    manifest: s3://plant/fleet.toml
#    out: s3://plant/reports     # each run writes to a folder named after its id
#    shards: 4
#    schedule: "0 2 * * *"

# What each fleet gets, unless it says otherwise. Its pods do all the computing themselves.
fleetDefaults:
  shards: 1
  timeZone: Etc/UTC
  # How often a shard is started again. It skips the units that it had finished.
  retries: 3
  # A run that hangs must not block the next night's.
  deadlineSeconds: 72000
  resources:
    requests: {cpu: "1", memory: 1Gi}
    limits: {cpu: "2", memory: 2Gi}
  nodeSelector: {}
  tolerations: []
  affinity: {}

networkPolicy:
  enabled: true
  # Who may reach the gateway, as NetworkPolicy peers. Default: the pods of this namespace.
  clients:
    - podSelector: {}
  # If set, pods may reach only DNS, each other and what these rules allow: your store and collector.
  egress: []

telemetry:
  # An OTLP collector, such as http://collector.monitoring:4318. With none, there are only logs.
  endpoint: ""
  protocol: http/protobuf
  logLevel: info

serviceAccount:
  # For workload identity.
  annotations: {}

podLabels: {}
podAnnotations: {}
# More environment variables for every container, in Kubernetes' own form.
extraEnv: []
