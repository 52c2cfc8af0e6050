{{- if .Values.triton.enabled }}
{{- $component := list . "triton" }}
{{- $triton := .Values.triton }}
{{- if and $triton.tls.clientSecretName (not $triton.tls.secretName) }}
{{- fail "triton.tls.clientSecretName needs triton.tls.secretName" }}
{{- end }}
{{- $secrets := dict "tls" $triton.tls.secretName }}
{{- $resources := deepCopy $triton.resources }}
{{- if eq $triton.device "gpu" }}
{{- $resources = merge $resources (dict "limits" (dict "nvidia.com/gpu" 1)) }}
{{- end }}
{{- /* gRPC varies the age by a tenth, and DNS takes a moment to drop the pod. */}}
{{- $lingerSeconds := add $triton.connectionAgeSeconds (div $triton.connectionAgeSeconds 10) 10 }}
{{ include "textseam.deployment" $component }}
      terminationGracePeriodSeconds: {{ add $lingerSeconds 35 }}
      # The models come from the front end's own image, so the two cannot disagree about versions.
      initContainers:
        - name: models
          image: {{ include "textseam.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [cp, -R, {{ include "textseam.repository" . }}/., /models]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: 1, memory: 1Gi}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - {name: models, mountPath: /models}
      containers:
        - name: triton
          image: {{ quote $triton.image }}
          command: [tritonserver]
          args:
            - --model-repository=/models
            - --disable-auto-complete-config
            # Its HTTP port has no TLS, and would offer the models to anyone who can reach the probes.
            - --allow-http=false
            - --grpc-port=8001
            - --metrics-port=8002
            - --grpc-max-connection-age={{ mul $triton.connectionAgeSeconds 1000 }}
            - --grpc-max-connection-age-grace=600000
            # Front ends ping every 20 s, which Triton by default takes for abuse.
            - --grpc-http2-min-recv-ping-interval-without-data=10000
            - --exit-timeout-secs=30
            {{- if $triton.tls.secretName }}
            - --grpc-use-ssl=true
            - --grpc-server-cert=/etc/textseam/tls/tls.crt
            - --grpc-server-key=/etc/textseam/tls/tls.key
            - --grpc-root-cert=/etc/textseam/tls/ca.crt
            {{- end }}
            {{- if $triton.tls.clientSecretName }}
            - --grpc-use-ssl-mutual=true
            {{- end }}
            {{- with .Values.server.settings.otlp_endpoint }}
            - --trace-config=mode=opentelemetry
            - {{ printf "--trace-config=opentelemetry,url=%s/v1/traces" (trimSuffix "/" . | trimSuffix "/v1/traces") | quote }}
            - --trace-config=level=TIMESTAMPS
            # Only the requests that come with a front end's trace.
            - --trace-config=rate=0
            {{- end }}
            {{- range $triton.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: HOME, value: /tmp}
          ports:
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          # Triton opens its ports once every model is loaded and warm, and exits if one fails to load.
          startupProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /metrics, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 15
          readinessProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 5
          lifecycle:
            # Go on serving until every front end has looked the Service up again and left.
            preStop:
              exec:
                command: [sleep, {{ quote $lingerSeconds }}]
          resources: {{ toJson $resources }}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- include "textseam.secretMounts" $secrets | indent 12 }}
      volumes:
        - {name: models, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- include "textseam.secretVolumes" $secrets | indent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "textseam.tritonService" . }}
  labels: {{- include "textseam.labels" $component | nindent 4 }}
spec:
  clusterIP: None
  selector:
    {{- include "textseam.selector" $component | nindent 4 }}
    textseam/build: {{ include "textseam.build" . | quote }}
  ports:
    - {name: grpc, port: 8001, targetPort: grpc}
    - {name: metrics, port: 8002, targetPort: metrics}
{{- end }}
