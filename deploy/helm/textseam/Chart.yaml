apiVersion: v2
name: textseam
description: Topic segmentation, topic sentences and coreference over gRPC, on embedded ONNX Runtime or on Triton
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
