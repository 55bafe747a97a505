spec:
  mode: Strict
  policies:
    - namespaces: [payments]
      mutations: {type: AllowList, allowList: [Env]}
      plugins:
        - {name: balloons, allowList: [Resources]}
    - namespaces: ["team-*"]
      mode: Permissive
      mutations: {type: DenyAll}
