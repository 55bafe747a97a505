policies:
  - namespaces: [payments]
    mode: Strict
    mutations: {type: AllowList, allowList: [Resources]}
  - namespaces: ["team-*"]
    mode: Permissive
    mutations: {type: AllowList, allowList: [Resources]}
