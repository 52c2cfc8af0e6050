{{- $component := list . "server" }}
{{- $server := .Values.server }}
{{- $tritonTls := .Values.triton.enabled | ternary .Values.triton.tls dict }}
{{- if and $server.tls.clientCaSecretName (not $server.tls.secretName) }}
{{- fail "server.tls.clientCaSecretName needs server.tls.secretName" }}
{{- end }}
{{- $secrets := dict
  "tls" $server.tls.secretName
  "client-ca" $server.tls.clientCaSecretName
  "tokens" $server.tokenSecretName
  "triton-client" $tritonTls.clientSecretName
}}
{{ include "textseam.deployment" $component }}
      terminationGracePeriodSeconds: {{ add $server.drainDelaySeconds $server.drainSeconds 10 }}
      containers:
        - name: textseam
          image: {{ include "textseam.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve]
          env:
            - {name: TEXTSEAM_HOST, value: 0.0.0.0}
            - {name: TEXTSEAM_PORT, value: "50051"}
            - {name: TEXTSEAM_METRICS_PORT, value: "9464"}
            - {name: TEXTSEAM_REPOSITORY, value: {{ include "textseam.repository" . }}}
            - {name: TEXTSEAM_DRAIN_DELAY_SECONDS, value: {{ quote $server.drainDelaySeconds }}}
            - {name: TEXTSEAM_DRAIN_SECONDS, value: {{ quote $server.drainSeconds }}}
            {{- if $server.tls.secretName }}
            - {name: TEXTSEAM_TLS_CERT, value: /etc/textseam/tls/tls.crt}
            - {name: TEXTSEAM_TLS_KEY, value: /etc/textseam/tls/tls.key}
            {{- end }}
            {{- if $server.tls.clientCaSecretName }}
            - {name: TEXTSEAM_TLS_CLIENT_CA, value: /etc/textseam/client-ca/ca.crt}
            {{- end }}
            {{- if $server.tokenSecretName }}
            - {name: TEXTSEAM_TOKEN_FILE, value: /etc/textseam/tokens/tokens}
            {{- end }}
            {{- if .Values.triton.enabled }}
            - {name: TEXTSEAM_TRITON, value: "{{ include "textseam.tritonService" . }}.{{ .Release.Namespace }}.svc:8001"}
            {{- end }}
            {{- if $tritonTls.secretName }}
            - {name: TEXTSEAM_TRITON_TLS_CA, value: /etc/textseam/triton-ca/ca.crt}
            {{- end }}
            {{- if $tritonTls.clientSecretName }}
            - {name: TEXTSEAM_TRITON_TLS_CERT, value: /etc/textseam/triton-client/tls.crt}
            - {name: TEXTSEAM_TRITON_TLS_KEY, value: /etc/textseam/triton-client/tls.key}
            {{- end }}
            {{- range $name, $value := $server.settings }}
            {{- /* Through JSON, because `quote` writes 2000000 as 2e+06. */}}
            - {name: TEXTSEAM_{{ upper $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          # Plain HTTP beside the metrics, because Kubernetes' gRPC probe cannot speak TLS.
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 15
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson $server.resources }}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- include "textseam.secretMounts" (merge (dict "triton-ca" $tritonTls.secretName) $secrets) | indent 12 }}
            {{- range $server.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- include "textseam.secretVolumes" $secrets | indent 8 }}
        {{- with $tritonTls.secretName }}
        # Without Triton's private key, which is in the same Secret.
        - name: triton-ca
          secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}
        {{- end }}
        {{- range $server.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
# For callers that open one connection. They move to another pod only when it ages out.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "textseam.name" . }}
  labels: {{- include "textseam.labels" $component | nindent 4 }}
spec:
  selector: {{- include "textseam.selector" $component | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
---
# Resolves to every ready pod, for callers that balance each call.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "textseam.name" . }}-headless
  labels: {{- include "textseam.labels" $component | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "textseam.selector" $component | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: metrics, port: 9464, targetPort: metrics}
