trap 'exit 143' TERM
answers() {
  bash -c ": <>/dev/tcp/\$0/\$1" "$1" "$2" || nc -z -w 2 "$1" "$2" || nc -w 2 "$1" "$2" -e true
}
echo "waiting for the head at $FQ_RAY_IP:$1"
until answers "$FQ_RAY_IP" "$1" >/dev/null 2>&1; do sleep 1; done
