repo:
  namespace: caliq
  api: v2.0
