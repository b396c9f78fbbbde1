# Values for Zero to JupyterHub's chart. docs/hosting.md says how to build the image.
# Put in your own image and address, and add an authenticator: the chart's default lets anyone in.
singleuser:
  image:
    name: registry.example.org/vectutor
    tag: "1"
  # The home volume covers the image's copy of the repository. The installed package lies outside
  # it, so the lessons are copied from there, before the server starts.
  cmd: [sh, -c, 'vectutor lessons lessons && exec jupyterhub-singleuser "$@"', sh]
  defaultUrl: /lab/tree/lessons/00-tour.ipynb

hub:
  config:
    JupyterHub:
      subdomain_host: https://hub.example.org
      cookie_host_prefix_enabled: true

proxy:
  service:
    type: ClusterIP # reached only through the ingress

ingress:
  enabled: true
  hosts: &hosts [hub.example.org, "*.hub.example.org"]
  tls:
    - hosts: *hosts
      secretName: hub-tls
