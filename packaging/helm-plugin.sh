#!/bin/sh
# What `helm raychart` runs. Helm takes -n for itself, so this hands it on.
set -eu
PATH=$HELM_PLUGIN_DIR/bin:$PATH

# Helm sets HELM_NAMESPACE without -n too, from the kubeconfig, and that must not beat the namespace
# which a release's files state. Only Helm's own command line tells the two cases apart.
helm_was_given_a_namespace() {
  if [ -r "/proc/$PPID/cmdline" ]; then
    tr '\0' '\n' <"/proc/$PPID/cmdline"
  else
    ps -ww -o args= -p "$PPID" | tr ' ' '\n'
  fi | grep -Eq '^(-n|--namespace)(=|$)'
}

case ${1:--} in
  -*) ;;
  *)
    # `template` stands in for `helm template`, which does follow the kubeconfig.
    if [ "$1" = template ] || helm_was_given_a_namespace; then
      subcommand=$1
      shift
      set -- "$subcommand" --namespace "$HELM_NAMESPACE" "$@"
    fi
    ;;
esac
exec raychart "$@"
