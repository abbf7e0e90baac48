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

# under_gdb CPU OPTIONS: runs gdb on ./program, which has stopped at its first instruction. QEMU serves a socket here.
under_gdb() {
  local cpu=$1 status; shift
  local gdb=(timeout 200 gdb-multiarch -nx -batch -iex 'set debuginfod enabled off' -iex 'set auto-load off')
  if [ $cpu = x86_64 ]; then "${gdb[@]}" -ex starti "$@" ./program 2>&1; return; fi
  rm -f gdb.socket
  run $cpu -g gdb.socket ./program &
  until [ -S gdb.socket ] || ! kill -0 $! 2> /dev/null; do sleep 0.05; done
  "${gdb[@]}" -ex "set sysroot /usr/$(triple $cpu)" -ex 'target remote gdb.socket' "$@" -ex kill ./program 2>&1
  status=$?
  wait $!
  return $status
}

# debug CPU ARGUMENTS: builds a program, gives gdb the case's `GDB:` lines, and checks what it prints. In those lines,
# `%line(WORD)` is the line that ends with the comment `// WORD`.
debug() {
  local cpu
  awk 'NR == FNR { if (match($0, /\/\/ [a-z_]+$/)) line[substr($0, RSTART + 3)] = FNR; next }
    sub(/^\/\/ GDB: /, "") { for (word in line) sub("%line\\(" word "\\)", line[word]); print }' "$SOURCE" "$SOURCE" > commands
  for cpu in $(cpus "$1"); do
    vcc --target="$(triple $cpu)" "${@:2}" -o program &&
      under_gdb $cpu -ex 'list main,+0' -x commands | FileCheck "$SOURCE" --check-prefix="${CHECKS-CHECK}" ||
      { echo "on $cpu" >&2; return 2; }
  done
}

# compare_values CPU ARGUMENTS: whatever gdb shows of a variable on a line at -O2, it must show there at -O0 too.
compare_values() {
  local cpu level
  for cpu in $(cpus "$1"); do
    for level in O0 O2; do
      vcc --target="$(triple $cpu)" -$level -g "${@:2}" -o program || return
      under_gdb $cpu -x "$SOURCE_FOLDER"/Inputs/observe.py > transcript
      grep '^value ' transcript > $level || { cat transcript; return 2; }
    done
    if grep -vxFf O0 O2; then echo "these are wrong on $cpu" >&2; return 2; fi
    for level in O0 O2; do cut -d' ' -f3 $level | sort -u > $level.shown; done
    [ $(($(wc -l < O2.shown) * 4)) -ge $(($(wc -l < O0.shown) * 3)) ] || { diff O0.shown O2.shown; return 2; }
  done
}
