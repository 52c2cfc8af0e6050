triton: {enabled: true}
