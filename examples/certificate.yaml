# Renews a certificate before it expires, and restarts the pods that hold the old one. See docs/examples/certificate.md.
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: renew-certificate}
spec:
  mode: Enforce
  trigger:
    # The days that are left of the oldest certificate that any pod serves.
    promql:
      query: (min(tls_certificate_expiry_timestamp_seconds{app="storefront"}) - time()) / 86400
      when: value < 14.0
      for: 5m
  target: {kind: Deployment, name: storefront}
  steps:
    - name: renew
      job:
        spec:
          template:
            spec:
              serviceAccountName: certificate-renewer
              securityContext: {runAsNonRoot: true, runAsUser: 65534, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: renew
                  image: openssl-and-kubectl # yours: any image with these two and a shell
                  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  workingDir: /work
                  env: [{name: HOME, value: /work}, {name: HOST, value: storefront.example.com}]
                  command:
                    - sh
                    - -euc
                    - |
                      openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout tls.key -out request \
                        -subj "/CN=$HOST" -addext "subjectAltName=DNS:$HOST" -addext extendedKeyUsage=serverAuth
                      openssl x509 -req -in request -copy_extensions copy -CA /ca/tls.crt -CAkey /ca/tls.key -days 90 -out tls.crt
                      openssl verify -CAfile /ca/tls.crt -verify_hostname "$HOST" tls.crt
                      printf '{"data": {"tls.crt": "%s", "tls.key": "%s"}}' \
                        "$(openssl base64 -A -in tls.crt)" "$(openssl base64 -A -in tls.key)" >patch
                      kubectl patch secret storefront-tls --type=merge --patch-file=patch
                  volumeMounts: [{name: ca, mountPath: /ca, readOnly: true}, {name: work, mountPath: /work}]
              volumes:
                - {name: ca, secret: {secretName: storefront-ca}}
                - {name: work, emptyDir: {medium: Memory}}
    # A PodDisruptionBudget that allows fewer at once has the last word.
    - name: restart
      evict: {atOnce: 2}
      timeout: 30m
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: suture-runbook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runbook-certificate}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, patch]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runbook-certificate}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runbook-certificate}
subjects: [{kind: ServiceAccount, name: suture-runbook}]
---
# The Job has an account of its own, as suture-runbook may change things only inside a window.
apiVersion: v1
kind: ServiceAccount
metadata: {name: certificate-renewer}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: certificate-renewer}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [storefront-tls], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: certificate-renewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: certificate-renewer}
subjects: [{kind: ServiceAccount, name: certificate-renewer}]
