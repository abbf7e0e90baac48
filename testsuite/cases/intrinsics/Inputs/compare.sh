# Compares vcc with clang on calls generated from the catalogue. A case sources this, then calls:
#   compare_with_clang CPU CATALOGUE FLAGS
# CLANG_IS_WRONG matches the lines to leave out besides those that clang rejects.

# The lines of calls.inc that a compiler rejects.
rejected_lines() {
  { "$@" -fsyntax-only -ferror-limit=0 -DTABLE=table 2>&1 || true; } | sed -n 's/^[^ ]*calls\.inc:\([0-9]*\):[0-9]*: error.*/\1/p' | sort -un
}

compare_with_clang() {
  local cpu=$1 catalogue=$2 inputs=$SOURCE_FOLDER/Inputs table bytes
  local target=(--target="$(triple "$cpu")" "${@:3}" -w -ffp-contract=off)
  local calls=("${target[@]}" -I. "$inputs/calls.c")

  intrinsic-calls "$cpu" "$catalogue" invalid > calls.inc || return
  diff <(rejected_lines vcc "${calls[@]}") <(seq "$(wc -l < calls.inc)") || return

  intrinsic-calls "$cpu" "$catalogue" valid | grep -Ev "${CLANG_IS_WRONG:-^$}" > calls.inc || return
  rejected_lines clang-22 "${calls[@]}" | sed 's/$/d/' > rejected.sed
  sed -i -f rejected.sed calls.inc
  clang-22 "${calls[@]}" -O1 -DTABLE=theirs -c -o theirs.o &&
    vcc "${target[@]}" -O2 "$inputs/compare.c" -c -o compare.o &&
    vcc "${calls[@]}" -O2 -DTABLE=ours -c -o direct.o &&
    vcc "${calls[@]}" -O2 -DTABLE=ours -S -emit-llvm -o ours.ll &&
    clang-22 "${target[@]}" -O1 ours.ll -c -o through-llvm.o || return
  for table in direct.o through-llvm.o; do
    vcc "${target[@]}" compare.o $table theirs.o -o program || return
    for bytes in $([ "$catalogue" = sve ] && echo 16 32 64 || echo 16); do
      SVE_BYTES=$bytes run "$cpu" ./program "$bytes" || { echo "$table with $bytes-byte vectors" >&2; return 2; }
    done
  done
}
