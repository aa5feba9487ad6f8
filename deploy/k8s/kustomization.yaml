# Postgres, RabbitMQ and S3 are yours to provide, in a Secret named `accessio`: see secrets.example.
# `bases` and `commonLabels` are the spellings that every kustomize from 2 to 5 reads.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: accessio
bases:
  - gateway
  - services/crawler
  - services/dashboard
  - services/harvester
  - services/ingest
  - services/linkrobust
  - services/publisher
  - services/renderer
  - services/search
  - services/transformer
  - services/webhook
resources:
  - ingress.yaml
  - migration.yaml
  - network-policy.yaml
  - settings.yaml
images:
  - name: accessio
    newName: registry.example.org/accessio
    newTag: 0.1.0
