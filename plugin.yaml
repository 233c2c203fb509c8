# The Helm plugin. Helm 3 reads only this form, without an apiVersion, and Helm 4 reads it too.
name: raychart
version: 0.1.0
usage: render and check KubeRay's charts and Ray workloads
description: Render KubeRay's Helm charts from typed values, and check Ray workloads, offline.
command: $HELM_PLUGIN_DIR/packaging/helm-plugin.sh
hooks:
  # A raychart on PATH is used as it is. Otherwise the plugin gets, and updates, one of its own.
  install: command -v raychart >/dev/null || "$HELM_PLUGIN_DIR/packaging/install.sh" "$HELM_PLUGIN_DIR/bin"
  update: test ! -d "$HELM_PLUGIN_DIR/bin" || "$HELM_PLUGIN_DIR/packaging/install.sh" "$HELM_PLUGIN_DIR/bin"
