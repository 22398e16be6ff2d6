# By default this installs one pod. It needs image.repository, store.url, auth.existingSecret and tls.existingSecret.
# With server.enabled=false there are only the `fleets` jobs, which need just the first two.

# The start of every object's name, at most 30 characters. Default: the release's name, with "-subcool" if it lacks it.
name: ""

image:
  # Where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # Default: the chart's appVersion. A digest, as in "0.2.0@sha256:...", pins it.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

store:
  # An s3://, gs:// or az:// URL. A path must be on one of `extraVolumeMounts`, which all pods can write.
  url: ""
  # A Secret whose keys become environment variables, such as AWS_ACCESS_KEY_ID. Leave it out with workload identity.
  existingSecret: ""
  # Settings that are no secret, such as AWS_REGION or AWS_ENDPOINT.
  env: {}

auth:
  # A Secret with the key `write-tokens` and, if `readTokens` is set, `read-tokens`: one token on each line.
  # `TOKEN fleets=north,south` limits one to those fleets. The gateway calls the services with the first write token,
  # so leave that one unlimited. The Secret may be left out under mutual TLS. Changes load with no restart.
  existingSecret: ""
  readTokens: false

tls:
  # Turn this off only where the network encrypts for you, as a service mesh does.
  enabled: true
  # A Secret with `tls.crt`, `tls.key` and `ca.crt`, as cert-manager writes it, for the name *.NAMESPACE.svc.
  # A renewed one loads with no restart.
  existingSecret: ""
  # Every caller needs a certificate that `ca.crt` signed. The pods' own must then allow client authentication too.
  mutual: false

server:
  enabled: true

# The five services run inside the gateway's pods, unless `roles` has settings for one of them or this is false.
# allInOne: true

# The gateway also serves one fleet's console, and takes its live readings, on port 8080.
console:
  # The fleet's manifest: a URL, or a path on one of `extraVolumeMounts`. With none, there is no console.
  manifest: ""
  # How often the gateway judges the fleet, such as 15m. Leave it empty if one of `fleets` does that.
  every: ""
  # URLs that are sent each event.
  webhooks: []
  ingress:
    enabled: false
    className: ""
    host: ""
    # The Secret with the certificate for `host`.
    tlsSecret: ""
    # With tls.enabled the pods speak HTTPS, which most controllers must be told here. ingress-nginx is told for you.
    annotations: {}
  # An HTTPRoute of the Gateway API.
  route:
    enabled: false
    parentRefs: []
    hostnames: []
    # With tls.enabled: a ConfigMap with `ca.crt`, by which the Gateway trusts the pods.
    caConfigMap: ""

# A Secret whose key `secret` signs every webhook. A URL that is itself a secret, as Slack's are, belongs in the variable
# SUBCOOL_WEBHOOK: give it with `secretKeyRef` in the `extraEnv` of a fleet, or of roles.gateway.
webhookSecret: ""

# What each role gets, unless `roles` says otherwise.
defaults:
  replicas: 1
  # A server runs as many computations at once as its CPU limit has cores.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {cpu: "2", memory: 4Gi}
  # The rows that a pod's open jobs may hold together. Keep it near an eighth of the memory limit.
  maxJobMiB: 512
  # The memory for open calls' messages. Keep it near an eighth of the memory limit too.
  maxStepMiB: 512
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

# Settings for single roles, such as `features: {replicas: 3}`.
roles:
  gateway: {}
  features: {}
  evidence-fusion: {}
  diagnosis: {}
  augmentation: {}
  embedding: {}

# Batch runs by name. One with a `schedule` is a CronJob, and one with a `runId` is a Job that runs once.
fleets: {}
#  nightly:
#    manifest: s3://plant/fleet.toml
#    out: s3://plant/reports     # each run writes to out/RUN_ID, and a scheduled one to out/latest too
#    shards: 4
#    schedule: "0 2 * * *"

# What each fleet gets, unless it says otherwise. Its pods do all the computing themselves.
fleetDefaults:
  shards: 1
  timeZone: Etc/UTC
  # Starts no new runs, or pauses a Job that runs once.
  suspend: false
  # URLs that are sent each event.
  webhooks: []
  # More options for `subcool fleet run`, such as --units=us.
  args: []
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
  # Who may reach the console. Default: `clients`, and with an Ingress or a route, the pods of every namespace.
  consoleClients: []
  # If set, pods may reach only DNS, each other and what these rules allow: your store, collector and webhooks.
  egress: []

telemetry:
  # An OTLP collector, such as http://collector.monitoring:4318. With none, there are only logs.
  endpoint: ""
  protocol: http/protobuf
  logLevel: info

serviceAccount:
  # Turn this off to use an account that exists already.
  create: true
  # Default: the chart's name.
  name: ""
  # For workload identity.
  annotations: {}

podLabels: {}
podAnnotations: {}
# Where the cluster picks the ids, as OpenShift does, set the three numbers to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
# These are in Kubernetes' own form, and go to every pod. A role or a fleet may have its own as well.
priorityClassName: ""
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
