. ./stats.sh

expect() {
  want=$1
  shift
  got=$(median "$@")
  [ "$got" = "$want" ] || { echo "FAIL: median $* is $got, want $want"; exit 1; }
}

expect 2 3 1 2
expect 9 10 9 2
echo ok
