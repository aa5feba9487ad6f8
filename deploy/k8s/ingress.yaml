# For any ingress controller. Let it pass large uploads, and keep query strings out of its access
# log: Web Scraper Cloud can send its token only in the URL.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: accessio
spec:
  tls:
    - hosts: [accessio.example.org]
      secretName: accessio-tls
  rules:
    - host: accessio.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: accessio-gateway
                port: {name: http}
