server: {replicas: 1}
disruptionBudget: {enabled: false}
networkPolicy: {enabled: false}
