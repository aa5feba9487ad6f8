# Not in the base. Add it to an overlay if the store takes its credentials from the node
# (?credentials=instance) or from EKS Pod Identity. Accessio's own address policy still keeps
# sources and crawls from these addresses.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: accessio-instance-credentials
spec:
  podSelector:
    matchLabels: {app: accessio}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: {cidr: 169.254.169.254/32}
        - ipBlock: {cidr: 169.254.170.23/32}
      ports:
        - port: 80
