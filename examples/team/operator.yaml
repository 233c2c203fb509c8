watchNamespace: [staging, prod]
