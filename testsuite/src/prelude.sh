set -o pipefail

# Succeeds only on exit status 1, so that a crash is never taken for a refusal.
not() { "$@"; [ $? -eq 1 ]; }

cpus() { if [ "$1" = all ]; then echo x86_64 aarch64 arm; else echo "$1"; fi; }
triple() { if [ "$1" = arm ]; then echo arm-linux-gnueabihf; else echo "$1-linux-gnu"; fi; }

# run CPU PROGRAM ARGUMENTS
run() {
  local cpu=$1; shift
  case $cpu in
    x86_64) "$@" ;;
    arm) qemu-arm -cpu max -L /usr/arm-linux-gnueabihf "$@" ;;
    aarch64) qemu-execve-aarch64 -cpu "max,sve-default-vector-length=${SVE_BYTES:-16}" -L /usr/aarch64-linux-gnu "$@" ;;
  esac
}

# Runs ./program, at three vector lengths if the case uses SVE.
run_program() {
  local lengths=16 bytes
  if [ "$1" = aarch64 ] && grep -q arm_sve.h "$SOURCE"; then lengths="16 64 256"; fi
  for bytes in $lengths; do
    SVE_BYTES=$bytes run "$1" ./program || { echo "exit status $? on $* with $bytes-byte vectors" >&2; return 2; }
  done
}

# execute CPU ARGUMENTS: builds a program at -O0 and at -O2, and runs both.
execute() {
  local cpu level
  for cpu in $(cpus "$1"); do
    for level in -O0 -O2; do
      vcc --target="$(triple $cpu)" $level "${@:2}" -o program && run_program $cpu $level || return
    done
  done
}

# interoperate CPU ARGUMENTS: as execute, with either the callers or the callees built by clang.
interoperate() {
  local cpu level halves
  for cpu in $(cpus "$1"); do
    for halves in CALLER:CALLEE CALLEE:CALLER; do
      clang-22 --target="$(triple $cpu)" -O2 -D${halves#*:}_ONLY -c "${@:2}" -o theirs.o || return
      for level in -O0 -O2; do
        vcc --target="$(triple $cpu)" $level -D${halves%:*}_ONLY "${@:2}" theirs.o -o program || return
        run_program $cpu $level "as ${halves%:*}" || return
      done
    done
  done
}

# execute_ptx ARGUMENTS: builds device code at both levels for three GPUs; ptxas must accept it, and ptx-run pass it.
execute_ptx() {
  local gpu level
  for gpu in sm_75 sm_80 sm_90; do
    for level in -O0 -O2; do
      vcc -march=$gpu $level -S "$@" -o module.ptx && ptxas -arch=$gpu module.ptx -o /dev/null &&
        ptx-run module.ptx ${LAUNCH-} || { echo "for $gpu at $level" >&2; return 2; }
    done
  done
}
